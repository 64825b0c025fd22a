/** One feature of an Example, between JS values and its message. */
import { invalid } from "../../../ffi/error.ts";
import type { Feature, Init } from "../../../meta/protos/mod.ts";
import { show } from "../../../meta/show.ts";
import { Tensor } from "../../tensor/tensor.ts";

type Scalar = bigint | boolean | number | string | Uint8Array;

/**
 * A feature to write. Bigints and booleans are int64, numbers are float, and strings and Uint8Arrays are
 * bytes. Other typed arrays, and tensors, go by their dtype. One value is a list of one.
 */
export type FeatureInput = Scalar | readonly Scalar[] | ArrayBufferView | Tensor;

/** A feature as read: an int64, float or bytes list. */
export type FeatureValues = BigInt64Array | Float32Array | Uint8Array[];

type ListField = "int64_list" | "float_list" | "bytes_list";

/** A bare `[]` is written with no kind, which parses as any. These were read as bytes, and stay so. */
const emptyBytesLists = new WeakSet<object>();

export function fromFeature({ int64_list, float_list, bytes_list }: Feature): FeatureValues {
  if (int64_list) return new BigInt64Array(int64_list.value);
  if (float_list) return new Float32Array(float_list.value);
  if (bytes_list?.value.length === 0) emptyBytesLists.add(bytes_list.value);
  return bytes_list?.value ?? [];
}

/** `attempt` names the feature, for errors. */
export function toFeature(value: unknown, attempt: string): Init<Feature> {
  if (value instanceof Tensor) return tensorFeature(value, attempt);
  if (ArrayBuffer.isView(value) && !(value instanceof Uint8Array || value instanceof DataView)) {
    return typedFeature(value as Int32Array, attempt);
  }
  const list: unknown[] = Array.isArray(value) ? value : [value];
  if (list.length === 0) return emptyBytesLists.has(list) ? { bytes_list: {} } : {};
  const kind = kindOf(list[0], attempt);
  for (const element of list) {
    if (kindOf(element, attempt) === kind) continue;
    throw invalid(
      `Cannot ${attempt}: it mixes ${show(list[0])} and ${show(element)}. A list holds one kind of value`,
    );
  }
  return kind === "int64_list" ? int64Feature(list as bigint[], attempt) : { [kind]: { value: list } };
}

function kindOf(value: unknown, attempt: string): ListField {
  if (typeof value === "bigint" || typeof value === "boolean") return "int64_list";
  if (typeof value === "number") return "float_list";
  if (typeof value === "string" || value instanceof Uint8Array) return "bytes_list";
  const advice = Array.isArray(value) ? ". Flatten nested lists, or use encodeSequenceExample" : "";
  throw invalid(
    `Cannot ${attempt}: expected a bigint, number, boolean, string or Uint8Array, not ${show(value)}${advice}`,
  );
}

function tensorFeature(tensor: Tensor, attempt: string): Init<Feature> {
  if (tensor.dtype === "string") return { bytes_list: { value: tensor.byteStrings() } };
  if (/^(complex|resource|variant)/.test(tensor.dtype)) {
    throw invalid(`Cannot ${attempt}: an Example holds integers, floats and bytes, not ${tensor.dtype}`);
  }
  return typedFeature(tensor.data() as Int32Array, attempt);
}

function typedFeature(array: Int32Array, attempt: string): Init<Feature> {
  const isFloat = array[Symbol.toStringTag].startsWith("Float");
  return isFloat ? { float_list: { value: array } } : int64Feature(array, attempt);
}

function int64Feature(values: ArrayLike<bigint | boolean | number>, attempt: string): Init<Feature> {
  const value = Array.from(values, (element) => BigInt(element));
  const misfit = value.find((element) => BigInt.asIntN(64, element) !== element);
  if (misfit !== undefined) throw invalid(`Cannot ${attempt}: ${misfit} does not fit int64`);
  return { int64_list: { value } };
}
