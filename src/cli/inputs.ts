/** Inputs as they are typed on a command line: a JSON literal, or `@file`. */

import { extname } from "node:path";
import { TensorFlowError } from "../../ffi/error.ts";
import type { DType } from "../../meta/dtypes.ts";
import { type Tensor, tensor } from "../../mod.ts";
import { type Json, parseJson, toNumber } from "../base/json.ts";
import { decodeText } from "../base/text_encoding.ts";
import { readNpy, readNpz } from "../io/npy/mod.ts";
import { readBounded } from "../io/npy/source.ts";
import { type Input, inputFromJson, loneOutput } from "../io/tensor_json.ts";
import { UsageError } from "./command.ts";

/** Where an input goes. */
export interface Slot {
  readonly name: string;
  /** Its dtype, where that is known beforehand. */
  readonly dtype?: DType;
  /** Whether JSON is read straight into a tensor of that dtype, rather than left for an op to convert. */
  readonly isExact?: boolean;
}

/** One tensor. Where it must be a string, a bare word will do. */
export function parseInput(text: string, slot: Slot): Input {
  const as = { dtype: slot.isExact ? slot.dtype : undefined };
  if (!text.startsWith("@")) return inputFromJson(parseLiteral(text, slot), `input ${slot.name}`, as);
  const path = pathIn(text);
  switch (extensionOf(path)) {
    case ".npy":
      return readNpy(path);
    case ".npz":
      return onlyArray(path);
    case ".json":
      return inputFromJson(readJson(path), path, as);
    default:
      return tensor([readBounded(path)], { dtype: "string", shape: [] });
  }
}

/** A list of tensors: a JSON array with one in each element, `[@a.npy,@b.npy]`, or a .npz file. */
export function parseInputList(text: string, slot: Slot): Input[] {
  if (/^\[\s*@.*\]$/s.test(text)) {
    return text
      .slice(1, -1)
      .trim()
      .split(/,\s*(?=@)/)
      .map((file) => parseInput(file, slot));
  }
  const listFrom = (json: Json, source: string) => {
    const list = loneOutput(json);
    return (Array.isArray(list) ? list : [list]).map((element) => inputFromJson(element, source));
  };
  if (!text.startsWith("@")) return listFrom(parseLiteral(text, slot), `input ${slot.name}`);
  const path = pathIn(text);
  if (extensionOf(path) === ".json") return listFrom(readJson(path), path);
  return extensionOf(path) === ".npz" ? Object.values(readNpz(path)) : [parseInput(text, slot)];
}

/** A path's extension in lower case, with its dot. */
export function extensionOf(path: string): string {
  return extname(path).toLowerCase();
}

/** The content of a JSON file. */
export function readJson(path: string): Json {
  const bytes = readBounded(path);
  try {
    return parseJson(decodeText(bytes));
  } catch (cause) {
    const message = `Cannot read ${path}: it is not valid JSON (${(cause as Error).message})`;
    throw new TensorFlowError("INVALID_ARGUMENT", message, { cause });
  }
}

function pathIn(text: string): string {
  if (text === "@") throw new UsageError(`A file's name must follow "@".`);
  return text.slice(1);
}

function parseLiteral(text: string, { name, dtype }: Slot): Json {
  if (dtype === "string" && !/^\s*["[{]/.test(text)) return text;
  try {
    return toNumber(text) ?? parseJson(text);
  } catch {
    const shown = text.length > 60 ? `${text.slice(0, 60)}...` : text;
    throw new UsageError(
      `Cannot read input ${name}: ${shown} is not valid JSON. Write an array as '[1, 2]', a string as '"text"' and a file as @path.`,
    );
  }
}

function onlyArray(path: string): Tensor {
  const arrays = Object.values(readNpz(path));
  if (arrays.length === 1) return arrays[0]!;
  throw new TensorFlowError(
    "INVALID_ARGUMENT",
    `Cannot use ${path} as one tensor: it holds ${arrays.length} arrays`,
  );
}
