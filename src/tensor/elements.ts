/** Elements to and from the bytes that TensorFlow stores. */
import { DTYPES, type DType, type Float8DType } from "../../meta/dtypes.ts";
import type { TensorData } from "../../meta/op_def.ts";
import { show } from "../../meta/show.ts";
import { type Flat, ValueError } from "./flatten.ts";
import { decodeBfloat16, decodeFloat8, encodeBfloat16, encodeFloat8 } from "./small_floats.ts";
import { type Complex, dtypeOfArray, isTypedArray, type Scalar, type TypedArray } from "./values.ts";

type ArrayType = new (source: never) => TypedArray;

const INTEGER_ARRAYS: Record<string, ArrayType> = {
  int1: Int8Array,
  int2: Int16Array,
  int4: Int32Array,
  int8: BigInt64Array,
  uint1: Uint8Array,
  uint2: Uint16Array,
  uint4: Uint32Array,
  uint8: BigUint64Array,
};

interface IntegerFormat {
  readonly bits: number;
  readonly signed: boolean;
  readonly array: ArrayType;
}

const integerFormats = new Map<DType, IntegerFormat>();

function integerFormat(dtype: DType): IntegerFormat {
  let format = integerFormats.get(dtype);
  if (format) return format;
  const [, unsigned = "u", bits = 1] = /(u?)int(\d+)/.exec(dtype) ?? []; // bool is one unsigned bit.
  format = {
    bits: Number(bits),
    signed: !unsigned,
    array: INTEGER_ARRAYS[`${unsigned}int${DTYPES[dtype].size}`]!,
  };
  integerFormats.set(dtype, format);
  return format;
}

/** The first element that `dtype` cannot hold, as an index, or -1. Floats round; integers must be exact. */
function firstMisfit({ elements, natural }: Flat, dtype: DType): number {
  if (natural === undefined || elements.length === 0) return -1;
  if (natural === dtype && isTypedArray(elements)) return -1;
  const { kind } = DTYPES[dtype];
  const from = DTYPES[natural].kind;
  if (from !== "float" && from !== "int") return from === kind ? -1 : 0;
  if (kind === "float" || kind === "complex") return -1;
  if (kind === "string" || kind === "opaque") return 0;
  const { bits, signed } = integerFormat(dtype);
  const end = 2 ** (signed ? bits - 1 : bits);
  const least = signed ? -end : 0;
  for (let i = 0; i < elements.length; i++) {
    const value = elements[i] as number | bigint;
    if (!(value >= least && value < end) || (typeof value === "number" && !Number.isInteger(value))) return i;
  }
  return -1;
}

export function fits(flat: Flat, dtype: DType): boolean {
  return firstMisfit(flat, dtype) < 0;
}

const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

/** The result may share memory with the values. */
export function encodeElements(flat: Flat, dtype: DType): TensorData["content"] {
  if (DTYPES[dtype].kind === "opaque") throw new ValueError(`a ${dtype} tensor can only come from an op`);
  const misfit = firstMisfit(flat, dtype);
  if (misfit >= 0) {
    const where = flat.shape.length > 0 ? ` (element ${misfit})` : "";
    throw new ValueError(`${show(flat.elements[misfit])}${where} does not fit ${dtype}`);
  }
  if (dtype === "string") return Array.from(flat.elements as (string | Uint8Array)[], encodeString);
  const array = toStorage(flat.elements, dtype);
  return new Uint8Array(array.buffer, array.byteOffset, array.byteLength);
}

function encodeString(element: string | Uint8Array): Uint8Array {
  if (typeof element !== "string") return element;
  if (element.isWellFormed()) return encoder.encode(element);
  throw new ValueError(`${show(element)} has half of a surrogate pair, which UTF-8 cannot hold`);
}

function toStorage(elements: Flat["elements"], dtype: DType): TypedArray {
  if (isTypedArray(elements) && dtypeOfArray(elements) === dtype) return elements;
  const { kind, size } = DTYPES[dtype];
  if (kind === "complex") {
    const parts = size === 8 ? new Float32Array(2 * elements.length) : new Float64Array(2 * elements.length);
    for (let i = 0; i < elements.length; i++) {
      const element = elements[i] as Complex | number | bigint;
      parts[2 * i] = typeof element === "object" ? element.re : Number(element);
      parts[2 * i + 1] = typeof element === "object" ? element.im : 0;
    }
    return parts;
  }
  if (kind === "float") {
    if (size === 8) return fill(Float64Array, elements, Number);
    if (size === 1)
      return encodeFloat8(fill(Float64Array, elements, Number) as Float64Array, dtype as Float8DType);
    const floats = fill(dtype === "float16" ? Float16Array : Float32Array, elements, Number);
    return dtype === "bfloat16" ? encodeBfloat16(floats as Float32Array) : floats;
  }
  const { bits, array } = integerFormat(dtype);
  if (bits === 64) return fill(array, elements, (element) => BigInt(element as number));
  return fill(array, elements, bits < 8 ? (element) => Number(element) & (2 ** bits - 1) : Number);
}

function fill(
  type: ArrayType,
  elements: Flat["elements"],
  convert: (element: Scalar) => number | bigint,
): TypedArray {
  const array = new type(elements.length as never);
  for (let i = 0; i < array.length; i++) array[i] = convert(elements[i]!);
  return array;
}

/** The typed array that `data()` gives. It takes over `bytes`, which must fill their buffer. */
export function decodeData({ buffer }: Uint8Array, dtype: DType): TypedArray {
  const { kind, size } = DTYPES[dtype];
  if (dtype === "float32" || dtype === "complex64") return new Float32Array(buffer);
  if (dtype === "float64" || dtype === "complex128") return new Float64Array(buffer);
  if (dtype === "float16") return new Float32Array(new Float16Array(buffer));
  if (dtype === "bfloat16") return decodeBfloat16(new Uint16Array(buffer));
  if (kind === "float" && size === 1) return decodeFloat8(new Uint8Array(buffer), dtype as Float8DType);
  const { bits, signed, array } = integerFormat(dtype);
  const data = new array(buffer as never);
  if (bits >= 8 || kind === "bool") return data;
  const spare = 32 - bits;
  return (data as Int8Array).map((byte) => (signed ? (byte << spare) >> spare : byte & (2 ** bits - 1)));
}

/** The elements as JS values. Strings are decoded as UTF-8. */
export function decodeElements(content: TensorData["content"], dtype: DType): ArrayLike<Scalar> {
  if (!(content instanceof Uint8Array)) return content.map((bytes) => decoder.decode(bytes));
  const data = decodeData(content, dtype);
  if (dtype === "bool") return Array.from(data as Uint8Array, Boolean);
  if (DTYPES[dtype].kind !== "complex") return data;
  return Array.from(
    { length: data.length / 2 },
    (_, i) => ({ re: data[2 * i], im: data[2 * i + 1] }) as Complex,
  );
}

/** Flat elements as nested arrays. */
export function nest(elements: ArrayLike<Scalar>, shape: readonly number[]): unknown {
  let next = 0;
  const build = (depth: number): unknown => {
    if (depth === shape.length) return elements[next++];
    const row = new Array(shape[depth]!);
    for (let i = 0; i < row.length; i++) row[i] = build(depth + 1);
    return row;
  };
  return build(0);
}
