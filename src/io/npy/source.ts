/** Where arrays come from, how large they may be, and how a refusal is worded. */

import { readFileSync, statSync } from "node:fs";
import { cannot, type TensorFlowError } from "../../../ffi/error.ts";
import { fileError } from "../../base/file_errors.ts";
import { localPath } from "../../base/paths.ts";

/** The most bytes in a file, and in all of its arrays once unpacked. */
const MAX_BYTES = 2 ** 31 - 1;

/** A file's path, or its content. */
export type PathOrBytes = string | URL | Uint8Array | ArrayBuffer;

/** Throws an error about one file or array. */
export type Refuse = (code: TensorFlowError["code"], reason: string) => never;

/** Makes errors that start "Cannot <action>: ". */
export function refusing(action: string): Refuse {
  return (code, reason) => {
    throw cannot(action, reason, { code });
  };
}

export function checkSize(size: number, refuse: Refuse): void {
  if (size > MAX_BYTES)
    refuse("RESOURCE_EXHAUSTED", `it takes ${size} bytes, and the limit is 2 GiB. Split it`);
}

/** The bytes of `source`, and what to call it in an error. */
export function load(source: PathOrBytes, format: ".npy" | ".npz"): { bytes: Uint8Array; name: string } {
  const unnamed = `${format} data`;
  if (source instanceof ArrayBuffer) return { bytes: new Uint8Array(source), name: unnamed };
  if (source instanceof Uint8Array) return { bytes: source, name: unnamed };
  const path = localPath(source, `read ${unnamed}`);
  return { bytes: readBounded(path), name: path };
}

/** A whole file, unless it is over the limit. */
export function readBounded(path: string): Uint8Array {
  try {
    checkSize(statSync(path).size, refusing(`read ${path}`));
    return readFileSync(path);
  } catch (cause) {
    throw fileError(`read ${path}`, cause);
  }
}

export function viewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
}
