/** Ops that move or repeat elements. A move is undone, and the copies of an element are summed. */

import { type Ints, int32, rankOf, shapeOf, staticShape, staticValues, times } from "../../../graph/sizes.ts";
import { raw } from "../../../ops/raw.ts";
import type { Tensor } from "../../../tensor/tensor.ts";
import type { Rule, Rules } from "../../rule.ts";
import { reshapeLike, sumTo } from "../steps.ts";

const {
  BatchToSpace,
  BatchToSpaceND,
  ConjugateTranspose,
  DepthToSpace,
  FloorMod,
  InvertPermutation,
  Neg,
  Pack,
  Range,
  Reshape,
  Reverse,
  ReverseSequence,
  ReverseV2,
  Roll,
  Size,
  SpaceToBatch,
  SpaceToBatchND,
  SpaceToDepth,
  Sum,
  Transpose,
} = raw;

const reshaped: Rule = ({ inputs: [x], grads: [g] }) => [reshapeLike(g, x)];

function inverse(permutation: Tensor): Ints {
  const axes = staticValues(permutation);
  if (!axes) return InvertPermutation(FloorMod(int32(permutation), Size(permutation)));
  const from = axes.map((axis) => (axis < 0 ? axis + axes.length : axis));
  return from.map((_, axis) => from.indexOf(axis));
}

/** Splits each axis of `g` into (copy, position), and sums over the copies. */
function sumTiles(g: Tensor, x: Tensor, multiples: Tensor): Tensor {
  const [shape, copies] = [staticShape(x), staticValues(multiples)];
  const split =
    shape && copies
      ? shape.flatMap((size, axis) => [copies[axis]!, size])
      : Reshape(Pack([int32(multiples), shapeOf(x)], { axis: 1 }), [-1]);
  return Sum(
    Reshape(g, split),
    shape?.map((_, axis) => 2 * axis) ?? Range(0, times(2, rankOf(x)), 2, { Tidx: "int32" }),
  );
}

export const layout = (): Rules => ({
  Reshape: reshaped,
  ExpandDims: reshaped,
  Squeeze: reshaped,

  Transpose: ({ inputs: [, perm], grads: [g] }) => [Transpose(g, inverse(perm))],
  ConjugateTranspose: ({ inputs: [, perm], grads: [g] }) => [ConjugateTranspose(g, inverse(perm))],
  Reverse: ({ inputs: [, dims], grads: [g] }) => [Reverse(g, dims)],
  ReverseV2: ({ inputs: [, axes], grads: [g] }) => [ReverseV2(g, axes)],
  ReverseSequence: ({ inputs: [, lengths], grads: [g], attrs }) => [ReverseSequence(g, lengths, attrs)],
  Roll: ({ inputs: [, shift, axes], grads: [g] }) => [Roll(g, Neg(shift), axes)],

  SpaceToDepth: ({ grads: [g], attrs }) => [DepthToSpace(g, attrs)],
  DepthToSpace: ({ grads: [g], attrs }) => [SpaceToDepth(g, attrs)],
  SpaceToBatch: ({ inputs: [, paddings], grads: [g], attrs: { block_size } }) => [
    BatchToSpace(g, paddings, { block_size }),
  ],
  BatchToSpace: ({ inputs: [, crops], grads: [g], attrs: { block_size } }) => [
    SpaceToBatch(g, crops, { block_size }),
  ],
  SpaceToBatchND: ({ inputs: [, block, paddings], grads: [g] }) => [BatchToSpaceND(g, block, paddings)],
  BatchToSpaceND: ({ inputs: [, block, crops], grads: [g] }) => [SpaceToBatchND(g, block, crops)],

  Fill: ({ inputs: [, value], grads: [g] }) => [null, reshapeLike(Sum(Reshape(g, [-1]), 0), value)],
  BroadcastTo: ({ inputs: [x], grads: [g] }) => [sumTo(g, x)],
  Tile: ({ inputs: [x, multiples], grads: [g] }) => [sumTiles(g, x, multiples)],
});
