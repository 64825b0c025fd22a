/** Converts between one tensor and the bytes of one .npy file. */

import { Buffer } from "node:buffer";
import { DTYPES, type DType } from "../../../meta/dtypes.ts";
import { raw } from "../../ops/raw.ts";
import { fromBytes } from "../../tensor/create.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { elementCount } from "../../tensor/values.ts";
import { type Header, MAX_RANK, readHeader, writeHeader } from "./header.ts";
import { checkSize, type Refuse } from "./source.ts";
import { packStrings, unpackStrings } from "./strings.ts";

/** NumPy's kind and size for each dtype that both have. */
const TYPE_CODES: Partial<Record<DType, string>> = {
  bool: "b1",
  int8: "i1",
  int16: "i2",
  int32: "i4",
  int64: "i8",
  uint8: "u1",
  uint16: "u2",
  uint32: "u4",
  uint64: "u8",
  float16: "f2",
  float32: "f4",
  float64: "f8",
  complex64: "c8",
  complex128: "c16",
};

/** A string takes 24 bytes in a tensor, however few it takes in the file. */
const MAX_STRINGS = 2 ** 24;

/** How one element is stored. */
interface Storage {
  readonly dtype: DType;
  readonly size: number;
  /** The size of the parts that the byte order applies to. */
  readonly wordSize: number;
}

export function decodeArray(bytes: Uint8Array, refuse: Refuse): Tensor {
  const { header, body } = readHeader(bytes, refuse);
  const layout = layoutOf(header.descr, refuse);
  const count = header.shape.includes(0) ? 0 : elementCount(header.shape);
  const size = count * layout.size;
  if (size > body.length) {
    refuse(
      "DATA_LOSS",
      `it is cut short: shape [${header.shape.join(", ")}] needs ${size} bytes, and it has ${body.length}`,
    );
  }
  if (layout.dtype === "string" && count > MAX_STRINGS) {
    refuse("RESOURCE_EXHAUSTED", `it has ${count} strings, and the limit is ${MAX_STRINGS}. Split it`);
  }
  const stored = body.subarray(0, size);
  const content = header.descr.startsWith(">") ? swapBytes(stored, layout.wordSize) : stored;

  return inRowMajorOrder(header, (shape) => {
    const { dtype } = layout;
    if (dtype === "bool") return fromBytes(content.map(Math.sign), { dtype, shape });
    if (dtype !== "string") return fromBytes(content, { dtype, shape });
    return unpackStrings(content, { shape, size: layout.size, isText: layout.wordSize === 4 }, refuse);
  });
}

/** The header and the elements of a .npy file. */
export function encodeArray(x: Tensor, refuse: Refuse): [Uint8Array, Uint8Array] {
  const { dtype, shape } = x;
  if (shape.length > MAX_RANK) refuse("INVALID_ARGUMENT", `NumPy has no arrays of rank ${shape.length}`);
  const { descr, body } = dtype === "string" ? packStrings(x.byteStrings(), refuse) : packNumbers(x, refuse);
  const header = writeHeader({ descr, shape, fortranOrder: false });
  checkSize(header.length + body.length, refuse);
  return [header, body];
}

function packNumbers(x: Tensor, refuse: Refuse): { descr: string; body: Uint8Array } {
  const { size, kind } = DTYPES[x.dtype];
  const advice = kind === "opaque" ? "" : `. Cast it to ${kind === "float" ? "float32" : "int32"} first`;
  const code = TYPE_CODES[x.dtype] ?? refuse("INVALID_ARGUMENT", `NumPy has no ${x.dtype} dtype${advice}`);
  checkSize(
    x.shape.reduce((a, b) => a * b, size),
    refuse,
  );
  return { descr: `${size === 1 ? "|" : "<"}${code}`, body: x.bytes() };
}

function layoutOf(descr: string, refuse: Refuse): Storage {
  const code = descr.replace(/^[<>|=]/, "");
  if (/^S\d+$/.test(code)) return { dtype: "string", size: Number(code.slice(1)), wordSize: 1 };
  if (/^U\d+$/.test(code)) return { dtype: "string", size: 4 * Number(code.slice(1)), wordSize: 4 };
  if (code.startsWith("O")) {
    refuse(
      "UNIMPLEMENTED",
      "it is an array of pickled Python objects. Convert it with astype before saving it",
    );
  }
  const dtype =
    (Object.keys(TYPE_CODES) as DType[]).find((name) => TYPE_CODES[name] === code) ??
    refuse(
      "UNIMPLEMENTED",
      `TensorFlow has no dtype for NumPy's ${descr}. Convert it with astype before saving it`,
    );
  const { size, kind } = DTYPES[dtype];
  return { dtype, size, wordSize: kind === "complex" ? size / 2 : size };
}

function swapBytes(bytes: Uint8Array, wordSize: number): Uint8Array {
  if (wordSize === 1) return bytes;
  const copy = Buffer.from(bytes);
  return wordSize === 2 ? copy.swap16() : wordSize === 4 ? copy.swap32() : copy.swap64();
}

/** An array in Fortran order is stored as its transpose would be in C order. */
function inRowMajorOrder(
  { shape, fortranOrder }: Header,
  create: (shape: readonly number[]) => Tensor,
): Tensor {
  if (!fortranOrder || shape.length < 2) return create(shape);
  using transposed = create(shape.toReversed());
  return raw.Transpose(transposed, Int32Array.from(shape.keys()).reverse());
}
