/** Arithmetic on sizes and axes: in JS where they are known, and with ops where not. */

import { raw } from "../../../ops/raw.ts";
import { partialShapeOf, type Tensor } from "../../../tensor/tensor.ts";
import { elementCount } from "../../../tensor/values.ts";
import { staticShape, staticValues } from "../steps.ts";

const { AddV2, Cast, ConcatV2, FloorMod, GatherV2, Mul, Pack, Prod, Rank, Shape, Size, StridedSlice } = raw;

/** A number, or an int32 scalar. */
export type Int = number | Tensor;
/** Numbers, or an int32 vector. */
export type Ints = readonly number[] | Tensor;

const isKnown = (value: Int): value is number => typeof value === "number";
const areKnown = (values: Ints): values is readonly number[] => Array.isArray(values);

export function int32(x: Tensor): Tensor {
  return x.dtype === "int32" ? x : Cast(x, { DstT: "int32" });
}

export function plus(a: Int, b: Int): Int {
  return isKnown(a) && isKnown(b) ? a + b : AddV2(a, b);
}

export function times(a: Int, b: Int): Int {
  return isKnown(a) && isKnown(b) ? a * b : Mul(a, b);
}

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
  return x.rank ?? Rank(x);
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
