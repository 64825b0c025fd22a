/** `TF_Buffer`, in which serialized protos cross the border. */
import { readBytes } from "./memory.ts";
import { native, type Pointer } from "./runtime/native.ts";
import { core } from "./symbols/core.ts";

/** Copies out the contents of a buffer, and deletes it. */
export function takeBuffer(buffer: Pointer): Uint8Array {
  try {
    // The struct begins { const void* data; size_t length; }. TF_GetBuffer would return it by value.
    const fields = new DataView(readBytes(buffer, 16).buffer);
    return readBytes(native.getPointer(fields, 0), Number(fields.getBigUint64(8, true)));
  } finally {
    core.TF_DeleteBuffer(buffer);
  }
}

/** The bytes that `fill` puts into a new buffer. */
export function fillBuffer(fill: (buffer: Pointer) => void): Uint8Array {
  const buffer = core.TF_NewBuffer();
  try {
    fill(buffer);
  } catch (error) {
    core.TF_DeleteBuffer(buffer);
    throw error;
  }
  return takeBuffer(buffer);
}

/** Lends `use` a buffer that holds a copy of `bytes`. */
export function withBuffer<T>(bytes: Uint8Array, use: (buffer: Pointer) => T): T {
  const buffer = core.TF_NewBufferFromString(bytes, bytes.length);
  try {
    return use(buffer);
  } finally {
    core.TF_DeleteBuffer(buffer);
  }
}
