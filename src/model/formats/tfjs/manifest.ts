/** The `weightsManifest` of a model.json: which weights there are, and in which files. */
import { cannot } from "../../../../ffi/error.ts";
import { DTYPES, type DType, isDType } from "../../../../meta/dtypes.ts";
import { LIMITS } from "../../../../meta/limits.ts";
import { show } from "../../../../meta/show.ts";
import { isJsonObject, type Json, type JsonObject } from "../../../base/json.ts";
import { damaged } from "../../read_message.ts";
import type { ModelJson } from "./model_json.ts";

export interface WeightSpec {
  readonly name: string;
  readonly dtype: DType;
  readonly shape: readonly number[];
  /** The number of elements. */
  readonly size: number;
  /** The dtype of the elements in the file. */
  readonly stored: DType;
  /** For a quantised weight: an element is `min + scale * stored`. */
  readonly range?: { readonly min: number; readonly scale: number };
}

/** Weights that lie end to end in the concatenation of some files. */
export interface WeightGroup {
  /** Relative to the model.json's folder, and never leading out of it. */
  readonly paths: readonly string[];
  readonly weights: readonly WeightSpec[];
}

/** All the weights once decoded, and all their files. A graph is one protobuf message. */
const MAX_WEIGHT_BYTES: number = LIMITS.messageBytes;
/** About what a string costs in memory, besides its bytes. */
const STRING_BYTES = 64;
const QUANTIZED = ["uint8", "uint16", "float16"];

/** Reads no weights. */
export function readManifest({ file, json }: ModelJson): WeightGroup[] {
  const fail = (found: string): never => {
    throw damaged(file.path, `its weightsManifest ${found}`);
  };
  const listOf = (value: Json | undefined, what: string) =>
    Array.isArray(value) ? value : fail(`has no list of ${what}`);
  const groups = listOf(json.weightsManifest ?? [], "groups").map((group) => {
    const { paths, weights } = isJsonObject(group) ? group : fail("has a group that is not an object");
    return {
      paths: listOf(paths, "paths").map((path) =>
        typeof path === "string" ? checkInside(path, file.path) : fail(`has the path ${show(path)}`),
      ),
      weights: listOf(weights, "weights").map((weight) => specOf(weight, fail)),
    };
  });
  const bytes = groups
    .flatMap(({ weights }) => weights)
    .reduce((sum, { size, dtype }) => sum + size * (DTYPES[dtype].size || STRING_BYTES), 0);
  checkWeightBytes(file.path, bytes);
  return groups;
}

export function checkWeightBytes(file: string, bytes: number): void {
  if (bytes <= MAX_WEIGHT_BYTES) return;
  const reason = `its weights take ${bytes} bytes, and the limit is 2 GiB`;
  throw cannot(`load ${file}`, reason, { code: "RESOURCE_EXHAUSTED" });
}

/** The same manifest may be read from a disk or from a server, so what leads outside on either is refused. */
function checkInside(path: string, file: string): string {
  const isAbsolute = /^([/\\]|[a-z][a-z\d+.-]*:)/i.test(path);
  if (!isAbsolute && !path.includes("\0") && !path.split(/[/\\]/).includes("..")) return path;
  throw cannot(`load ${file}`, `it names ${show(path)}, which is outside the model's folder`);
}

function specOf(entry: Json, fail: (found: string) => never): WeightSpec {
  if (!isJsonObject(entry) || typeof entry.name !== "string") fail("has a weight with no name");
  const { name, dtype = "float32", shape, quantization } = entry;
  const refuse: (what: string, value: unknown) => never = (what, value) =>
    fail(`gives ${show(name)} the ${what} ${show(value)}`);
  if (!isDType(dtype) || DTYPES[dtype].kind === "opaque") refuse("dtype", dtype);
  const isSize = (size: Json): size is number => Number.isSafeInteger(size) && (size as number) >= 0;
  if (!Array.isArray(shape) || !shape.every(isSize) || shape.length > LIMITS.rank) refuse("shape", shape);
  const size = shape.includes(0) ? 0 : shape.reduce((product, length) => product * length, 1);
  const spec = { name, dtype, shape, size, stored: dtype };
  if (quantization == null) return spec;

  const { dtype: stored, min, scale } = isJsonObject(quantization) ? quantization : ({} as JsonObject);
  if (!isDType(stored) || !QUANTIZED.includes(stored)) refuse("quantization dtype", stored);
  if (dtype !== "float32" && dtype !== "int32") refuse("quantized dtype", dtype);
  if (stored === "float16") return { ...spec, stored };
  if (typeof min !== "number" || typeof scale !== "number") refuse("quantization range", [min, scale]);
  return { ...spec, stored, range: { min, scale } };
}
