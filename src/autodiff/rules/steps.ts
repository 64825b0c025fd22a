/** Steps that many rules share. Each uses a static shape where there is one, and adds ops only where not. */

import { endpointOf } from "../../graph/endpoints.ts";
import { shapeOf, staticShape } from "../../graph/sizes.ts";
import { raw } from "../../ops/raw.ts";
import { partialShapeOf, type Tensor } from "../../tensor/tensor.ts";

const { AddV2, BroadcastGradientArgs, Cast, ConcatV2, Conj, Fill, GatherV2, Maximum, Reshape, Shape } = raw;
const { Sum, ZerosLike } = raw;

export const rowsOf = (x: Tensor): Tensor => GatherV2(Shape(x), 0, 0);

export function reshapeLike(g: Tensor, x: Tensor): Tensor {
  return Reshape(g, shapeOf(x));
}

/** Zeros in the place of `x`. With a static shape, `x` need not be saved for the backward pass. */
export function zerosLike(x: Tensor): Tensor {
  const shape = x.dtype !== "variant" && endpointOf(x) && staticShape(x);
  return shape ? Fill(shape, 0, { T: x.dtype }) : ZerosLike(x);
}

/** The rows of `x` at `ids`, and zeros where one is negative. A plain gather gives those zeros only on a GPU. */
export function gatherOrZeros(x: Tensor, ids: Tensor): Tensor {
  const none = zerosLike(Sum(x, 0, { keep_dims: true }));
  return GatherV2(ConcatV2([none, x], 0), AddV2(Maximum(ids, -1), 1), 0);
}

/** Undoes a broadcast: sums `g` down to the shape of `x`. */
export function sumTo(g: Tensor, x: Tensor): Tensor {
  const [from, to] = [partialShapeOf(g), staticShape(x)];
  if (!from || !to) return Reshape(Sum(g, BroadcastGradientArgs(shapeOf(x), shapeOf(g))[0]), shapeOf(x));
  const added = from.length - to.length;
  const axes: number[] = [];
  for (let axis = 0; axis < from.length; axis++) {
    if (axis < added || (to[axis - added] === 1 && from[axis] !== 1)) axes.push(axis);
  }
  if (axes.length === 0) return g;
  return axes.length === added ? Sum(g, axes) : Reshape(Sum(g, axes), to);
}

export function isComplex(x: Tensor): boolean {
  return x.dtype === "complex64" || x.dtype === "complex128";
}

/** The conjugate, which for real numbers is `x` itself. */
export function conj(x: Tensor): Tensor {
  return isComplex(x) ? Conj(x) : x;
}

/** A step that several gradients share, and that is taken only if one of them is wanted. */
export function once<T>(compute: () => T): () => T {
  let result: { value: T } | undefined;
  return () => {
    result ??= { value: compute() };
    return result.value;
  };
}

/** `x` in the dtype of `like`. */
export function castLike(x: Tensor, like: Tensor): Tensor {
  return x.dtype === like.dtype ? x : Cast(x, { DstT: like.dtype });
}
