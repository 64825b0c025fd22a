/** Reads the file of a SavedModel or a GraphDef, binary or text. */
import { cannot, restate, TensorFlowError } from "../../ffi/error.ts";
import { encode, parseText } from "../../meta/protos/mod.ts";
import { sniff } from "../io/sniff.ts";
import { refuseForeign } from "./formats/foreign.ts";
import type { ModelFile } from "./model_file.ts";

type Name = "SavedModel" | "GraphDef";

/** The error for a file of a model that is not whole. */
export function damaged(file: string, found: string, cause?: unknown): TensorFlowError {
  const reason = `${found}. Copy or export the model again`;
  return cannot(`load ${file}`, reason, { code: "DATA_LOSS", ...(cause !== undefined && { cause }) });
}

/** The message in a file, in binary form. */
export function messageIn(file: ModelFile, name: Name): Uint8Array {
  if (file.kind() !== "file") throw cannot(`load ${file.path}`, "it is not a file");
  const bytes = file.read();
  const format = sniff(bytes);
  if (format === "empty") throw damaged(file.path, "the file is empty");
  refuseForeign(file.path, format);
  if (format !== "text") return bytes;
  return blaming(file.path, () => encode(name, parseText(name, new TextDecoder().decode(bytes)) as never));
}

/** Runs code that decodes part of a file, and names the file in its errors. */
export function blaming<T>(file: string, decode: () => T): T {
  try {
    return decode();
  } catch (cause) {
    if (cause instanceof TensorFlowError && cause.code === "DATA_LOSS")
      throw damaged(file, `the file is truncated or damaged (${cause.message})`, cause);
    throw restate(cause, `load ${file}`);
  }
}
