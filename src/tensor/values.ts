/** The JS values that stand for tensors and their elements. */
import type { ComplexDType, DType, Float8DType } from "../../meta/dtypes.ts";

/** An element of a complex tensor. */
export interface Complex {
  readonly re: number;
  readonly im: number;
}

/** Any typed array. */
export type TypedArray =
  | Float16Array
  | Float32Array
  | Float64Array
  | Int8Array
  | Int16Array
  | Int32Array
  | BigInt64Array
  | Uint8Array
  | Uint8ClampedArray
  | Uint16Array
  | Uint32Array
  | BigUint64Array;

/** One element. A Uint8Array is one where the dtype is `string`. */
export type Scalar = number | bigint | boolean | string | Complex | Uint8Array;

/** What a tensor can be made from: an element, a typed array, or nested arrays of them. */
export type TensorLike = Scalar | TypedArray | readonly TensorLike[];

/** A value, or nested arrays of them. */
export type Nested<T> = T | Nested<T>[];

/** The JS type of a dtype's elements. */
export type ElementOf<D extends DType> = D extends "int64" | "uint64"
  ? bigint
  : D extends "bool"
    ? boolean
    : D extends "string"
      ? string
      : D extends ComplexDType
        ? Complex
        : D extends "resource" | "variant"
          ? never
          : number;

/** The type of an element, which is taken for a number where nothing is known of the dtype. */
type LikelyElement<D extends DType> = DType extends D ? number : ElementOf<D>;

/** The type `T` that the caller asks for or assigns to, if that is `Possible`, and else the `Likely` one. */
type Asked<T, Possible, Likely> = [T] extends [Possible] ? T : Likely;

/** Nested arrays of a depth that only the caller knows: they can be indexed, and pass for a value too. */
type AnyDepth<T> = T & Rows<T>;
interface Rows<T> extends Array<AnyDepth<T>> {}

/** `toArray` and `item` take the dtype from `this`. Their signatures are then all alike, so a union's can be called. */
export type Typed<D extends DType> = { readonly dtype: D };
export type ArrayResult<T, D extends DType> = Asked<T, Nested<ElementOf<D>>, AnyDepth<LikelyElement<D>>>;
export type DataResult<T, D extends DType> = Asked<T, DataOf<D>, DType extends D ? Float32Array : DataOf<D>>;
export type ItemResult<T, D extends DType> = Asked<T, ElementOf<D>, LikelyElement<D>>;

interface ArraysByDType
  extends Record<"float16" | "bfloat16" | "float32" | "complex64" | Float8DType, Float32Array> {
  float64: Float64Array;
  complex128: Float64Array;
  int2: Int8Array;
  int4: Int8Array;
  int8: Int8Array;
  qint8: Int8Array;
  int16: Int16Array;
  qint16: Int16Array;
  int32: Int32Array;
  qint32: Int32Array;
  int64: BigInt64Array;
  bool: Uint8Array;
  uint2: Uint8Array;
  uint4: Uint8Array;
  uint8: Uint8Array;
  quint8: Uint8Array;
  uint16: Uint16Array;
  quint16: Uint16Array;
  uint32: Uint32Array;
  uint64: BigUint64Array;
}

/** The typed array that `data()` gives for a dtype. */
export type DataOf<D extends DType> = D extends keyof ArraysByDType ? ArraysByDType[D] : never;

/** The dtype of each kind of typed array. */
export interface DTypesByTag {
  Float16Array: "float16";
  Float32Array: "float32";
  Float64Array: "float64";
  Int8Array: "int8";
  Int16Array: "int16";
  Int32Array: "int32";
  BigInt64Array: "int64";
  Uint8Array: "uint8";
  Uint8ClampedArray: "uint8";
  Uint16Array: "uint16";
  Uint32Array: "uint32";
  BigUint64Array: "uint64";
}

/** The dtype that a JS value takes when none is asked for. */
export type NaturalDType<V> = [TensorLike] extends [V]
  ? DType
  : V extends number
    ? "float32"
    : V extends bigint
      ? "int64"
      : V extends boolean
        ? "bool"
        : V extends string
          ? "string"
          : V extends TypedArray
            ? DTypesByTag[V[typeof Symbol.toStringTag]]
            : V extends Complex
              ? "complex64"
              : V extends readonly (infer E)[]
                ? [E] extends [never]
                  ? "float32"
                  : V extends E
                    ? DType
                    : NaturalDType<E>
                : DType;

const DTYPES_BY_TAG: DTypesByTag = {
  Float16Array: "float16",
  Float32Array: "float32",
  Float64Array: "float64",
  Int8Array: "int8",
  Int16Array: "int16",
  Int32Array: "int32",
  BigInt64Array: "int64",
  Uint8Array: "uint8",
  Uint8ClampedArray: "uint8",
  Uint16Array: "uint16",
  Uint32Array: "uint32",
  BigUint64Array: "uint64",
};

export function isTypedArray(value: unknown): value is TypedArray {
  return ArrayBuffer.isView(value) && !(value instanceof DataView);
}

export function dtypeOfArray(array: TypedArray): DType {
  return DTYPES_BY_TAG[array[Symbol.toStringTag]];
}

export function elementCount(shape: readonly number[]): number {
  let count = 1;
  for (const size of shape) count *= size;
  return count;
}
