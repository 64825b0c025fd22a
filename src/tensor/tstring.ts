/** Arrays of `TF_TString`, whose layout `ctstring_internal.h` fixes. */
import { readBytes, writeBytes } from "../../ffi/memory.ts";
import { native, type Pointer } from "../../ffi/runtime/native.ts";
import { host } from "../../ffi/symbols/tensor.ts";

export const TSTRING_BYTES = 24;
const INLINE_CAPACITY = 22;
/** The low two bits of the first byte give the form; the bits above them give the size. */
const [SMALL, LARGE, OFFSET] = [0, 1, 2];

/** Fills empty strings. TensorFlow gets its own copy of each, which it frees with the tensor. */
export function writeStrings(array: Pointer, strings: readonly Uint8Array[]): void {
  const structs = new Uint8Array(TSTRING_BYTES * strings.length);
  strings.forEach((bytes, i) => {
    if (bytes.length > INLINE_CAPACITY) return;
    structs[TSTRING_BYTES * i] = bytes.length << 2;
    structs.set(bytes, TSTRING_BYTES * i + 1);
  });
  writeBytes(array, structs);
  strings.forEach((bytes, i) => {
    if (bytes.length > INLINE_CAPACITY)
      host.TF_StringCopy(native.offset(array, TSTRING_BYTES * i), bytes, bytes.length);
  });
}

function sizeAt(structs: DataView, at: number): number {
  const first = structs.getUint8(at);
  if ((first & 3) === SMALL) return first >> 2;
  const high = (first & 3) === OFFSET ? 0 : structs.getUint32(at + 4, true);
  return (structs.getUint32(at, true) >>> 2) + high * 2 ** 30;
}

/** Copies strings out. Each has a buffer of its own. */
export function readStrings(array: Pointer, count: number): Uint8Array[] {
  const bytes = readBytes(array, TSTRING_BYTES * count);
  const structs = new DataView(bytes.buffer);
  return Array.from({ length: count }, (_, i) => {
    const at = TSTRING_BYTES * i;
    const size = sizeAt(structs, at);
    const form = bytes[at]! & 3;
    if (form === SMALL) return bytes.slice(at + 1, at + 1 + size);
    if (form === OFFSET) return readBytes(native.offset(array, at + structs.getUint32(at + 4, true)), size);
    return readBytes(native.getPointer(structs, at + (form === LARGE ? 16 : 8)), size);
  });
}

/** The memory that the strings take, with their structs. */
export function measureStrings(array: Pointer, count: number): number {
  const structs = new DataView(readBytes(array, TSTRING_BYTES * count).buffer);
  let total = structs.byteLength;
  for (let at = 0; at < structs.byteLength; at += TSTRING_BYTES) {
    if ((structs.getUint8(at) & 3) === LARGE) total += sizeAt(structs, at);
  }
  return total;
}
