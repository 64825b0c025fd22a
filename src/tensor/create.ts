/** Making eager tensors from JS values, bytes and host tensors. */
import { TensorFlowError } from "../../ffi/error.ts";
import type { Kind } from "../../ffi/handle.ts";
import { relieve } from "../../ffi/reclaim.ts";
import type { Pointer } from "../../ffi/runtime/native.ts";
import { check, status } from "../../ffi/status.ts";
import { eager } from "../../ffi/symbols/eager.ts";
import { host } from "../../ffi/symbols/tensor.ts";
import { checkPartialShape, suggestDType } from "../../meta/attrs.ts";
import { DTYPES, type DType, dtypeOfCode, isDType } from "../../meta/dtypes.ts";
import type { TensorData } from "../../meta/op_def.ts";
import { show, showShape } from "../../meta/show.ts";
import { checkOptions } from "../base/options.ts";
import { EagerValue } from "./eager_value.ts";
import { encodeElements } from "./elements.ts";
import { type Flat, flatten, inContext, ValueError } from "./flatten.ts";
import { hostFromData } from "./host.ts";
import { Operand } from "./operand.ts";
import { adopt } from "./scope.ts";
import { Tensor } from "./tensor.ts";
import { elementCount, type NaturalDType, type TensorLike } from "./values.ts";

/** The options of `tensor`. */
export interface TensorOptions<D extends DType = DType> {
  /** By default float32 for numbers, int64 for bigints, and a typed array's own. */
  dtype?: D;
  /** By default that of the nested arrays. One size may be -1, for whatever is left. */
  shape?: readonly number[];
}

const OPTIONS = ["dtype", "shape"];
const ATTEMPT = "create a tensor";

/**
 * Makes a tensor from a copy of JS values. A value that an integer dtype cannot hold is an error.
 *
 * @example
 * ```ts
 * tf.tensor([[1, 2], [3, 4]]);
 * tf.tensor(new Int32Array(6), { shape: [2, 3] });
 * tf.tensor([1, 2], { dtype: "bfloat16" });
 * ```
 */
export function tensor<D extends DType>(
  value: TensorLike,
  options: TensorOptions<D> & { dtype: D },
): Tensor<D>;
export function tensor<V extends TensorLike>(
  value: V,
  options?: TensorOptions<never>,
): Tensor<NaturalDType<V>>;
export function tensor(value: TensorLike, options?: TensorOptions): Tensor;
export function tensor(value: TensorLike, options?: TensorOptions): Tensor {
  if (options !== undefined) checkOptions(ATTEMPT, options, OPTIONS);
  try {
    return adopt(tensorFromData(toData(value, options)));
  } catch (error) {
    throw inContext(error, ATTEMPT);
  }
}

/**
 * Makes a tensor from a copy of raw little-endian elements. It is a vector unless a shape is given.
 *
 * @example
 * ```ts
 * tf.fromBytes(Uint8Array.of(1, 0, 2, 0), { dtype: "int16", shape: [2] }).toArray(); // [1, 2]
 * ```
 */
export function fromBytes<D extends DType>(
  bytes: ArrayBufferView | ArrayBufferLike,
  options: TensorOptions<D> & { dtype: D },
): Tensor<D> {
  checkOptions(ATTEMPT, options, OPTIONS);
  try {
    const dtype = checkDType(options.dtype);
    const { size } = DTYPES[dtype];
    if (size === 0) throw new ValueError(`${dtype} elements are not raw bytes`);
    const content = asBytes(bytes);
    if (content.length % size !== 0) {
      throw new ValueError(
        `${content.length} bytes are not a whole number of ${dtype} elements of ${size} bytes`,
      );
    }
    // TensorFlow's kernels take any other byte for a bool as undefined behaviour.
    const stray = dtype === "bool" ? content.findIndex((byte) => byte > 1) : -1;
    if (stray >= 0) throw new ValueError(`byte ${stray} is ${content[stray]}, and a bool is 0 or 1`);
    const shape = fitShape(options.shape ?? [-1], content.length / size);
    return adopt(tensorFromData({ dtype, shape, content })) as Tensor<D>;
  } catch (error) {
    throw inContext(error, ATTEMPT);
  }
}

function asBytes(bytes: unknown): Uint8Array {
  if (ArrayBuffer.isView(bytes)) return new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  if (bytes instanceof ArrayBuffer || bytes instanceof SharedArrayBuffer) return new Uint8Array(bytes);
  throw new ValueError(`the bytes must be a typed array or an ArrayBuffer, not ${show(bytes)}`);
}

/** Throws a `ValueError` for anything but a dtype's name. */
export function checkDType(dtype: unknown): DType {
  if (isDType(dtype)) return dtype;
  throw new ValueError(`${show(dtype)} is not a dtype.${suggestDType(dtype)}`);
}

/** Checks a shape against a count of elements, and fills in its -1. */
function fitShape(given: unknown, count: number): readonly number[] {
  const refuse = (problem: string): never => {
    throw new ValueError(`the shape ${problem}`);
  };
  const asked = checkPartialShape(given, refuse) ?? refuse("must be an array of sizes, not null");
  const known = asked.filter((size) => size >= 0);
  const rest = count / elementCount(known);
  if (asked.length - known.length > 1) refuse(`${showShape(asked)} has more than one unknown size`);
  if (known.length === asked.length ? elementCount(asked) !== count : !Number.isInteger(rest)) {
    refuse(`[${asked.join(", ")}] does not fit ${count} ${count === 1 ? "element" : "elements"}`);
  }
  return asked.map((size) => (size < 0 ? rest : size));
}

/** JS values as TensorFlow stores them. Throws a `ValueError`. */
export function toData(value: unknown, options: TensorOptions = {}): TensorData {
  if (value instanceof Operand)
    throw new ValueError("the value is one already. To change it, use cast or reshape");
  const asked = options.dtype === undefined ? undefined : checkDType(options.dtype);
  const flat = flatten(value, asked === "string");
  const dtype = asked ?? flat.natural ?? "float32";
  if (options.shape === undefined) return { dtype, shape: flat.shape, content: encodeElements(flat, dtype) };
  if (isInterleaved(flat, dtype, options.shape)) {
    const content = encodeElements(flat, dtype === "complex64" ? "float32" : "float64");
    return { dtype, shape: fitShape(options.shape, flat.elements.length / 2), content };
  }
  return {
    dtype,
    shape: fitShape(options.shape, flat.elements.length),
    content: encodeElements(flat, dtype),
  };
}

/** Whether these are real and imaginary parts in turn, as `data()` gives them. */
function isInterleaved(flat: Flat, dtype: DType, shape: readonly number[]): boolean {
  if (DTYPES[dtype].kind !== "complex" || flat.natural === "complex64" || !Array.isArray(shape)) return false;
  return flat.elements.length === 2 * elementCount(shape.map(Number));
}

/** A new eager tensor, which no `tidy` owns. */
export function tensorFromData(data: TensorData, kind?: Kind): Tensor {
  return takeHostTensor(hostFromData(data), kind);
}

/** Turns a `TF_Tensor` into an eager tensor with no copy, and deletes it. No `tidy` owns the result. */
export function takeHostTensor(pointer: Pointer, kind?: Kind): Tensor {
  try {
    return tensorOfHost(pointer, kind);
  } finally {
    host.TF_DeleteTensor(pointer);
  }
}

/** An eager tensor that shares the memory of a `TF_Tensor`. */
export function tensorOfHost(pointer: Pointer, kind?: Kind): Tensor {
  relieve();
  const code = host.TF_TensorType(pointer);
  const dtype = dtypeOfCode(code);
  if (!dtype)
    throw new TensorFlowError("UNIMPLEMENTED", `Cannot ${ATTEMPT}: dtype number ${code} is unknown here`);
  const handle = eager.TFE_NewTensorHandle(pointer, status());
  check(ATTEMPT);
  return new Tensor(dtype, EagerValue.ready(handle, dtype, kind));
}
