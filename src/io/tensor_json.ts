/** Tensors as JSON: `{ dtype, shape, values }` both ways, and plain nested values on the way in. */

import { Buffer } from "node:buffer";
import { TensorFlowError } from "../../ffi/error.ts";
import { shortestFloat32 } from "../../meta/attr_value.ts";
import { DTYPE_NAMES, DTYPES, type DType, isDType } from "../../meta/dtypes.ts";
import { LIMITS } from "../../meta/limits.ts";
import { didYouMean } from "../../meta/suggest.ts";
import { isJsonObject, type Json, type JsonObject, stringifyJson, toNumber } from "../base/json.ts";
import { fromBytes, tensor } from "../tensor/create.ts";
import type { Tensor } from "../tensor/tensor.ts";
import { type DataOf, elementCount } from "../tensor/values.ts";

type Scalar = boolean | number | bigint | string | Uint8Array;
type Nested = Scalar | Nested[];

/** A tensor, or plain values, which take the dtype that their op needs. */
export type Input = Tensor | Nested;

/** A tensor of shape [n, 0] holds nothing, but would nest as n empty arrays. */
const MAX_EMPTY_ROWS = 1024;
/** The text of more might not fit in one of V8's strings. */
const MAX_ELEMENTS = 2 ** 24;

/** What `stringifyJson` should write for `x`. A complex number is `[real, imaginary]`. */
export function tensorToJson(x: Tensor): { dtype: DType; shape: readonly number[]; values?: unknown } {
  const { dtype, shape } = x;
  const { kind } = DTYPES[dtype];
  if (kind === "opaque") return { dtype, shape };
  if (x.size > MAX_ELEMENTS) {
    const reason = `it has ${x.size} elements, and the limit is ${MAX_ELEMENTS}. Write a .npy or .npz file`;
    throw new TensorFlowError("RESOURCE_EXHAUSTED", `Cannot write a tensor as JSON: ${reason}`);
  }
  const rows = elementCount(shape.slice(0, Math.max(0, shape.indexOf(0))));
  if (rows > MAX_EMPTY_ROWS) return { dtype, shape, values: [] };
  return { dtype, shape, values: nest(elementsOf(x), kind === "complex" ? [...shape, 2] : shape) };
}

function elementsOf(x: Tensor): unknown[] {
  if (x.dtype === "string") return x.byteStrings();
  const data = x.data<DataOf<DType>>();
  if (x.dtype === "bool") return Array.from(data as Uint8Array, Boolean);
  return data instanceof Float32Array ? Array.from(data, shortestFloat32) : [...data];
}

function nest(elements: unknown[], shape: readonly number[]): unknown {
  let next = 0;
  const build = (axis: number): unknown =>
    axis === shape.length ? elements[next++] : Array.from({ length: shape[axis]! }, () => build(axis + 1));
  return build(0);
}

export const isBase64 = (json: Json): json is { b64: string } =>
  isJsonObject(json) && typeof json.b64 === "string" && Object.keys(json).length === 1;

/** Unwraps `{ "z": ... }`, which is how a lone output is written. */
export function loneOutput(json: Json): Json {
  if (!isJsonObject(json) || "dtype" in json || "values" in json || isBase64(json)) return json;
  const outputs = Object.values(json);
  return outputs.length === 1 ? outputs[0]! : json;
}

/** The input that `json` describes, as a `dtype` tensor unless it names its own. `source` is for errors. */
export function inputFromJson(json: Json, source: string, { dtype }: { dtype?: DType } = {}): Input {
  const refuse = (reason: string): never => {
    throw new TensorFlowError("INVALID_ARGUMENT", `Cannot read ${source}: ${reason}`);
  };
  const value = loneOutput(json);
  const described = isJsonObject(value) && !isBase64(value) ? value : undefined;
  if (dtype) return describedTensor({ dtype, ...(described ?? { values: value }) }, refuse);
  if (described) return describedTensor(described, refuse);
  const { values, scalars } = convert(value, undefined, refuse);
  if (scalars.some((scalar) => scalar instanceof Uint8Array)) return tensor(values, { dtype: "string" });
  if (!scalars.some((scalar) => typeof scalar === "bigint")) return values;
  const areIntegers = scalars.every((scalar) => typeof scalar === "bigint" || Number.isInteger(scalar));
  if (!areIntegers) return convert(value, "float64", refuse).values;
  // The library reads plain bigints as int64.
  const isUnsigned = scalars.some((scalar) => (scalar as bigint) >= 2n ** 63n);
  return isUnsigned ? tensor(values, { dtype: "uint64" }) : convert(value, "int64", refuse).values;
}

function describedTensor(json: JsonObject, refuse: (reason: string) => never): Tensor {
  const { dtype, shape, values: given, ...others } = json;
  if (given === undefined || Object.keys(others).length > 0) {
    const found = stringifyJson(Object.keys(json).slice(0, 8));
    refuse(`a tensor has "values", and may have "dtype" and "shape", but this object has the keys ${found}`);
  }
  if (dtype !== undefined && !isDType(dtype)) {
    refuse(`unknown dtype ${stringifyJson(dtype)}.${didYouMean(String(dtype), DTYPE_NAMES)}`);
  }
  if (shape !== undefined && !(Array.isArray(shape) && shape.every(Number.isSafeInteger))) {
    refuse(`"shape" must be an array of sizes`);
  }
  const sizes = shape as number[] | undefined;
  const { values, scalars } = convert(given, dtype, refuse);
  if (dtype && DTYPES[dtype].kind === "complex") {
    using parts = tensor(values, { dtype: dtype === "complex64" ? "float32" : "float64" });
    if (scalars.length > 0 && parts.shape.at(-1) !== 2)
      refuse("a complex number is written [real, imaginary]");
    return fromBytes(parts.bytes(), { dtype, shape: sizes ?? parts.shape.slice(0, -1) });
  }
  return tensor(sizes && scalars.length === 0 ? [] : values, { dtype, shape: sizes });
}

/** Undoes the spellings of `stringifyJson`. Gives the values both nested and flat. */
function convert(
  json: Json,
  dtype: DType | undefined,
  refuse: (reason: string) => never,
): { values: Nested; scalars: Scalar[] } {
  const scalars: Scalar[] = [];
  const visit = (value: Json, depth: number): Nested => {
    if (depth > LIMITS.rank) refuse(`its arrays are nested more than ${LIMITS.rank} deep`);
    if (Array.isArray(value)) return value.map((element) => visit(element, depth + 1));
    scalars.push(toScalar(value, dtype, refuse));
    return scalars.at(-1)!;
  };
  return { values: visit(json, 0), scalars };
}

function toScalar(
  json: Exclude<Json, Json[]>,
  dtype: DType | undefined,
  refuse: (reason: string) => never,
): Scalar {
  if (isBase64(json)) {
    if (!/^[\w+/-]*={0,2}$/.test(json.b64)) refuse(`a "b64" string is not base64`);
    return Buffer.from(json.b64, "base64");
  }
  if (typeof json === "object") refuse(`${json ? "an object" : "null"} cannot be an element of a tensor`);
  if (dtype === undefined || dtype === "string") return json;
  const value = typeof json === "string" ? (toNumber(json) ?? json) : json;
  if (DTYPES[dtype].kind !== "int") return typeof value === "bigint" ? Number(value) : value;
  return DTYPES[dtype].size === 8 && Number.isSafeInteger(value) ? BigInt(value) : value;
}
