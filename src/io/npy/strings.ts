/** NumPy's fixed-width strings: `S` holds bytes and `U` holds UTF-32, both padded with zeros. */
import { Buffer, isUtf8 } from "node:buffer";
import { native } from "../../../ffi/runtime/native.ts";
import { host } from "../../../ffi/symbols/tensor.ts";
import { tensorOfHost } from "../../tensor/create.ts";
import { allocateHost } from "../../tensor/host.ts";
import { adopt } from "../../tensor/scope.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { TSTRING_BYTES, writeStrings } from "../../tensor/tstring.ts";
import { elementCount } from "../../tensor/values.ts";
import { int32At } from "../records/format.ts";
import { checkSize, type Refuse } from "./source.ts";

const STRINGS_AT_ONCE = 1024;

const asBuffer = (bytes: Uint8Array) => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);

/** Where the string in the element at `start` ends, and its padding begins. */
function endOfField(content: Uint8Array, start: number, size: number): number {
  let end = start + size;
  while (end > start && content[end - 1] === 0) end--;
  return end;
}

/** Fills a tensor a few strings at a time: all of them, as JS objects, would take many times its size. */
export function unpackStrings(
  content: Uint8Array,
  { shape, size, isText }: { shape: readonly number[]; size: number; isText: boolean },
  refuse: Refuse,
): Tensor {
  const count = shape.includes(0) ? 0 : elementCount(shape);
  // UTF-8 is never longer than UTF-32.
  const utf8 = Buffer.alloc(isText ? Math.min(count, STRINGS_AT_ONCE) * size : 0);
  const stringAt = (index: number): Uint8Array => {
    const [start, end] = [index * size, endOfField(content, index * size, size)];
    if (!isText) return content.subarray(start, end);
    const slot = (index % STRINGS_AT_ONCE) * size;
    let filled = slot;
    for (let at = start; at < end; at += 4) {
      const point = int32At(content, at) >>> 0;
      if (point > 0x10ffff || (point >= 0xd800 && point < 0xe000))
        refuse("DATA_LOSS", `a string holds 0x${point.toString(16)}, which is not a Unicode character`);
      if (point < 0x80) utf8[filled++] = point;
      else filled += utf8.write(String.fromCodePoint(point), filled);
    }
    return new Uint8Array(utf8.buffer, utf8.byteOffset + slot, filled - slot);
  };
  const tensor = allocateHost("string", shape);
  try {
    for (let start = 0; start < count; start += STRINGS_AT_ONCE) {
      const length = Math.min(STRINGS_AT_ONCE, count - start);
      const strings = Array.from({ length }, (_, i) => stringAt(start + i));
      writeStrings(native.offset(host.TF_TensorData(tensor), start * TSTRING_BYTES), strings);
    }
    return adopt(tensorOfHost(tensor));
  } finally {
    host.TF_DeleteTensor(tensor);
  }
}

/** Lays strings out as `U` if all of them are UTF-8, and else as `S`. */
export function packStrings(strings: Uint8Array[], refuse: Refuse): { descr: string; body: Uint8Array } {
  const lossy = strings.findIndex((string) => string.at(-1) === 0);
  if (lossy >= 0) {
    refuse(
      "INVALID_ARGUMENT",
      `string ${lossy} ends in a zero byte, which NumPy drops. Use EncodeBase64 first`,
    );
  }
  const isText = strings.every((string) => isUtf8(string));
  const fields = isText ? strings.map(toUtf32) : strings;
  const width = fields.reduce((widest, field) => Math.max(widest, field.length), isText ? 4 : 1);
  checkSize(width * fields.length, refuse);
  const body = new Uint8Array(width * fields.length);
  for (const [i, field] of fields.entries()) body.set(field, i * width);
  return { descr: isText ? `<U${width / 4}` : `|S${width}`, body };
}

function toUtf32(utf8: Uint8Array): Uint8Array {
  const points = Uint32Array.from(asBuffer(utf8).toString(), (character) => character.codePointAt(0)!);
  return new Uint8Array(points.buffer);
}
