/** Reads the file of a SavedModel or a GraphDef, binary or text. */
import { invalid, TensorFlowError } from "../../ffi/error.ts";
import { encode, parseText } from "../../meta/protos/mod.ts";
import { readBounded } from "../io/npy/source.ts";
import { sniff } from "../io/sniff.ts";
import { Fields } from "./fields.ts";
import { refuseForeign } from "./foreign_formats.ts";
import { statOf } from "./locate.ts";

type Name = "SavedModel" | "GraphDef";

/** The error for a file of a model that is not whole. */
export function damaged(file: string, found: string, cause?: unknown): TensorFlowError {
  const message = `Cannot load ${file}: ${found}. Copy or export the model again`;
  return new TensorFlowError("DATA_LOSS", message, cause === undefined ? {} : { cause });
}

/** Gives `read` the message in a file. What goes wrong in there is blamed on the file. */
export function readMessage<T>(file: string, name: Name, read: (message: Fields) => T): T {
  if (!statOf(file).isFile()) throw invalid(`Cannot load ${file}: it is not a file`);
  const bytes = readBounded(file);
  const format = sniff(bytes);
  if (format === "empty") throw damaged(file, "the file is empty");
  refuseForeign(file, format);
  return blaming(file, () => read(format === "text" ? fromText(bytes, name) : new Fields(bytes)));
}

function fromText(bytes: Uint8Array, name: Name): Fields {
  return new Fields(encode(name, parseText(name, new TextDecoder().decode(bytes)) as never));
}

/** Runs code that decodes part of a file, and names the file in its errors. */
export function blaming<T>(file: string, decode: () => T): T {
  try {
    return decode();
  } catch (cause) {
    if (!(cause instanceof TensorFlowError)) throw cause;
    if (cause.code === "DATA_LOSS")
      throw damaged(file, `the file is truncated or damaged (${cause.message})`, cause);
    throw new TensorFlowError(cause.code, `Cannot load ${file}: ${cause.message}`, { cause });
  }
}
