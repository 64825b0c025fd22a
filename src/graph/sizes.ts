/** Arithmetic on sizes and axes: in JS where they are known, and with ops where not. */

import { raw } from "../ops/raw.ts";
import { partialShapeOf, type Tensor } from "../tensor/tensor.ts";
import { elementCount } from "../tensor/values.ts";
import { endpointOf } from "./endpoints.ts";

const { AddV2, Cast, ConcatV2, FloorMod, GatherV2, Mul, Pack, Prod, Rank, Shape, Size, StridedSlice } = raw;

/** A number, or an int32 scalar. */
export type Int = number | Tensor;
/** Numbers, or an int32 vector. */
export type Ints = readonly number[] | Tensor;

const isKnown = (value: Int): value is number => typeof value === "number";
const areKnown = (values: Ints): values is readonly number[] => Array.isArray(values);

/** The shape, if all of it is known. */
export function staticShape(x: Tensor): readonly number[] | undefined {
  const shape = partialShapeOf(x);
  return shape && !shape.includes(-1) ? shape : undefined;
}

/** The shape in a form that any op takes: numbers, or else an int32 vector. */
export function shapeOf(x: Tensor): readonly number[] | Tensor {
  return staticShape(x) ?? Shape(x);
}

/** The elements of a small tensor such as an axis, if they are known: always so in eager code. */
export function staticValues(x: Tensor): number[] | undefined {
  const endpoint = endpointOf(x);
  using folded = endpoint?.constant();
  const known = endpoint ? folded : x;
  return known && Array.from(known.data() as ArrayLike<number | bigint>, Number);
}

/** Each size of `x`, whose rank must be known. */
export function dimsOf(x: Tensor): Int[] {
  return Array.from({ length: x.shape.length }, (_, axis) => x.dim(axis));
}

export function int32(x: Tensor): Tensor {
  return x.dtype === "int32" ? x : Cast(x, { DstT: "int32" });
}

const arithmetic =
  (known: (a: number, b: number) => number, op: (a: Int, b: Int) => Tensor) =>
  (a: Int, b: Int): Int =>
    isKnown(a) && isKnown(b) ? known(a, b) : op(a, b);

type Arithmetic = (a: Int, b: Int) => Int;

export const plus: Arithmetic = arithmetic((a, b) => a + b, AddV2);
export const minus: Arithmetic = arithmetic((a, b) => a - b, raw.Sub);
export const times: Arithmetic = arithmetic((a, b) => a * b, Mul);
/** Rounds down. */
export const over: Arithmetic = arithmetic((a, b) => Math.floor(a / b), raw.FloorDiv);
/** Rounds up. `b` must be positive. */
export const overUp: Arithmetic = (a, b) => over(plus(a, minus(b, 1)), b);
export const larger: Arithmetic = arithmetic(Math.max, raw.Maximum);
export const smaller: Arithmetic = arithmetic(Math.min, raw.Minimum);

export function product(sizes: Ints): Int {
  return areKnown(sizes) ? elementCount(sizes) : Prod(sizes, 0);
}

export function vector(...values: Int[]): Ints {
  return values.every(isKnown) ? values : Pack(values);
}

export function join(a: Ints, b: Ints): Ints {
  return areKnown(a) && areKnown(b) ? [...a, ...b] : ConcatV2([a, b], 0);
}

export function rankOf(x: Tensor): Int {
  return partialShapeOf(x)?.length ?? Rank(x);
}

export function sizeOf(x: Tensor): Int {
  const shape = staticShape(x);
  return shape ? product(shape) : Size(x);
}

/** An axis input, counted from the front. */
export function axisOf(axis: Tensor, rank: Int): Int {
  const known = staticValues(axis)?.[0];
  if (known === undefined) return FloorMod(int32(axis), rank);
  return known < 0 ? plus(known, rank) : known;
}

/** The sizes from one axis up to another, or to the end. */
export function part(shape: Ints, from: Int, to?: Int): Ints {
  if (areKnown(shape) && isKnown(from) && (to === undefined || isKnown(to))) return shape.slice(from, to);
  return StridedSlice(shape, vector(from), vector(to ?? 0), [1], {
    T: "int32",
    end_mask: to === undefined ? 1 : 0,
  });
}

export function sizeAlong(x: Tensor, axis: Int): Int {
  const known = isKnown(axis) ? partialShapeOf(x)?.[axis] : undefined;
  return known !== undefined && known >= 0 ? known : GatherV2(Shape(x), axis, 0);
}

/** The shape of `x[0]`. */
export function rowShape(x: Tensor): Ints {
  const known = partialShapeOf(x)?.slice(1);
  return known && !known.includes(-1) ? known : part(Shape(x), 1);
}

/** The shape of `x`, for an op that wants it in the dtype of its indices. */
export function shapeBeside(x: Tensor, indices: Tensor): readonly number[] | Tensor {
  return staticShape(x) ?? Shape(x, { out_type: indices.dtype });
}
