/** How library functions read their arguments. All of these are for use inside `define`. */
import { DTYPES, type DType } from "../../meta/dtypes.ts";
import { show, showShape } from "../../meta/show.ts";
import { constant } from "../graph/constants.ts";
import { staticValues } from "../graph/sizes.ts";
import { raw } from "../ops/raw.ts";
import { asTensor } from "../tensor/convert.ts";
import { flatten } from "../tensor/flatten.ts";
import { holdsOperand, Operand } from "../tensor/operand.ts";
import { Tensor } from "../tensor/tensor.ts";
import type { TensorLike } from "../tensor/values.ts";
import { refuse } from "./define.ts";

/** Data as a tensor. `dtype` is for JS values only, whose numbers are otherwise float32. */
export function tensorOf(value: unknown, dtype?: DType): Tensor {
  if (value instanceof Operand) return asTensor(value, "read an argument");
  if (holdsOperand(value)) return raw.Pack(value);
  return constant(value as TensorLike, { dtype });
}

/** `tensorOf` without a new reference to a tensor, for a function that returns no array or object with it. */
export const borrowed = (value: unknown): Tensor => (value instanceof Tensor ? value : tensorOf(value));

/** Operands that share a dtype: JS values take that of a tensor among them, or else `dtype`. */
export function tensorsOf<const Values extends readonly unknown[]>(
  values: Values,
  dtype?: DType,
): { -readonly [K in keyof Values]: Tensor } {
  const own = values.map((value) =>
    value instanceof Operand || holdsOperand(value) || ArrayBuffer.isView(value)
      ? tensorOf(value)
      : undefined,
  );
  const shared = own.find(Boolean)?.dtype ?? dtype;
  return values.map((value, i) => own[i] ?? tensorOf(value, shared)) as never;
}

/** Shapes, axes, indices, labels or seeds as a tensor: plain numbers are int32, or `dtype`. */
export function integersOf(value: unknown, dtype: "int32" | "int64" = "int32"): Tensor {
  if (value instanceof Operand || holdsOperand(value)) return tensorOf(value);
  const { natural = "float32", typed } = flatten(value, false);
  const keepsItsOwn = natural !== "float32" && (typed || natural === "int64");
  return tensorOf(value, keepsItsOwn ? natural : dtype);
}

/** Integers that must be known while tracing, such as an axis that decides what is built. */
export function knownIntegers(value: unknown, name: string): number[] {
  const values =
    value instanceof Operand || holdsOperand(value)
      ? staticValues(tensorOf(value))
      : [ArrayBuffer.isView(value) ? [...(value as Int32Array)] : value].flat(2);
  if (!values) refuse(`${name} must be known while tracing: pass plain numbers`);
  return values.map((item) =>
    typeof item === "bigint" || Number.isInteger(item)
      ? Number(item)
      : refuse(`${name} must be integers, not ${show(item)}`),
  );
}

/** The rank of `x`, for a function that cannot do without it. */
export function knownRank(x: Operand, name = "the input"): number {
  return x.rank ?? refuse(`the rank of ${name} is unknown. Give it a shape, as with tf.ensureShape`);
}

/** Refuses a tensor whose rank is known, and is not from `least` to `most`. */
export function checkRank(x: Operand, name: string, least: number, most: number = least): void {
  if (x.rank === null || (x.rank >= least && x.rank <= most)) return;
  const wanted = most === least ? least : most === Infinity ? `at least ${least}` : `${least} to ${most}`;
  refuse(
    `${name} must have ${wanted} ${wanted === 1 ? "axis" : "axes"}, but has shape ${showShape(x.shape)}`,
  );
}

/** An axis of a tensor with this rank, counted from the front. */
export function axisIn(axis: unknown, rank: number): number {
  const [at = refuse("the axis is missing")] = knownIntegers(axis, "the axis");
  if (at < -rank || at >= rank) refuse(`a tensor of rank ${rank} has no axis ${at}`);
  return at < 0 ? at + rank : at;
}

/** An axis of `x`, counted from the front. */
export function axisOf(x: Operand, axis: unknown): number {
  const [at = refuse("the axis is missing")] = knownIntegers(axis, "the axis");
  const rank =
    x.rank ??
    refuse(`it cannot find axis ${at}, as the rank is unknown. Give it a shape, as with tf.ensureShape`);
  if (at < -rank || at >= rank) refuse(`shape ${showShape(x.shape)} has no such axis as ${at}`);
  return at < 0 ? at + rank : at;
}

/** 0, 1, and so on up to `rank`. */
export function axesOf(rank: number): number[] {
  return Array.from({ length: rank }, (_, axis) => axis);
}

/** Refuses anything but one of `choices`. */
export function oneOf<const T>(name: string, value: unknown, choices: readonly T[]): T {
  if (choices.includes(value as T)) return value as T;
  return refuse(`${name} must be one of ${choices.map(show).join(", ")}, not ${show(value)}`);
}

export const isFloat = (dtype: DType): boolean => DTYPES[dtype].kind === "float";
export const isComplex = (dtype: DType): boolean => DTYPES[dtype].kind === "complex";
export const isInteger = (dtype: DType): boolean => DTYPES[dtype].kind === "int";

/** The dtype of a complex number's parts. Any other is its own. */
export function realDType(dtype: DType): DType {
  return dtype === "complex64" ? "float32" : dtype === "complex128" ? "float64" : dtype;
}
