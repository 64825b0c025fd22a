/** Tells what a file is from its first bytes, whatever it is called. */
import { Buffer } from "node:buffer";
import { closeSync, openSync, readSync } from "node:fs";
import { fileError } from "../base/file_errors.ts";

/** `text` and `binary` are what is left: protobuf's formats have no mark of their own. */
export type Format =
  | "empty"
  | "keras"
  | "keras_config"
  | "hdf5"
  | "tflite"
  | "tfjs"
  | "lfs_pointer"
  | "npy"
  | "npz"
  | "zip"
  | "gzip"
  | "json"
  | "text"
  | "binary";

const HEAD_BYTES = 65536;

/** The first match wins. Each is tried on the head of a file, read as Latin-1. */
const MARKS: readonly (readonly [Format, RegExp])[] = [
  ["empty", /^$/],
  ["hdf5", /^\x89HDF\r\n/],
  ["tflite", /^.{4}TFL3/s],
  ["npy", /^\x93NUMPY/],
  ["keras", /^PK\cC\cD.{26}(metadata\.json|config\.json|model\.weights\.h5)/s],
  ["npz", /^PK\cC\cD.{26}[ -~\x80-\xff]{1,255}\.npy/s],
  ["zip", /^PK(\cC\cD|\cE\cF)/],
  // biome-ignore lint/suspicious/noControlCharactersInRegex: gzip's mark starts with one.
  ["gzip", /^\x1f\x8b/],
  ["lfs_pointer", /^version https:\/\/git-lfs/],
  ["tfjs", /^\s*\{\s*".*(modelTopology|weightsManifest|graph-model|layers-model)"/s],
  ["keras_config", /^\s*\{\s*".*class_name"/s],
  ["json", /^\s*\{\s*"[^"\n]*"\s*:/],
];

/** The format of a file that starts with these bytes. */
export function sniff(bytes: Uint8Array): Format {
  const head = bytes.subarray(0, HEAD_BYTES);
  const text = Buffer.from(head).toString("latin1");
  const marked = MARKS.find(([, mark]) => mark.test(text));
  return marked?.[0] ?? (head.some(isControl) ? "binary" : "text");
}

/** Whether a byte is a control character other than white space. */
function isControl(byte: number): boolean {
  return byte < 9 || (byte > 13 && byte < 32);
}

/** The format of a file, of which only the start is read. */
export function sniffFile(path: string): Format {
  return sniff(readPart(path, { length: HEAD_BYTES }));
}

/** Up to `length` bytes of a file, from `start` on. */
export function readPart(
  path: string,
  { start = 0, length }: { start?: number; length: number },
): Uint8Array {
  let file: number | undefined;
  try {
    file = openSync(path, "r");
    const bytes = new Uint8Array(length);
    return bytes.subarray(0, readSync(file, bytes, 0, length, start));
  } catch (cause) {
    throw fileError(`read ${path}`, cause);
  } finally {
    if (file !== undefined) closeSync(file);
  }
}
