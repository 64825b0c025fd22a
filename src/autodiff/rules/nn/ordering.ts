import { raw } from "../../../ops/raw.ts";
import type { Tensor } from "../../../tensor/tensor.ts";
import type { Rules } from "../../rule.ts";
import { castLike, reshapeLike } from "../steps.ts";
import { sumLast } from "./steps.ts";

const { AddV2, Cast, ConcatV2, Equal, ExpandDims, GatherV2, Mul, OnesLike, Prod, Range, RealDiv } = raw;
const { Reshape, Shape, Size, SplitV, Transpose, UnsortedSegmentSum } = raw;

const INT64 = { out_type: "int64" };

/** Turns indices along the last axis of `x` into indices among all its elements. */
function flatIndices(indices: Tensor, x: Tensor): Tensor {
  const [batch, width] = SplitV(Shape(x, INT64), [-1, 1], 0, { num_split: 2 });
  const rows = Reshape(Range(0, Prod(batch, 0), 1), ConcatV2([batch, [1]], 0));
  return AddV2(Mul(rows, width), Cast(indices, { DstT: "int64" }));
}

/** Puts `g` at `indices` along the last axis of zeros like `x`. */
function scatterLast(g: Tensor, indices: Tensor, x: Tensor): Tensor {
  return reshapeLike(UnsortedSegmentSum(g, flatIndices(indices, x), Size(x, INT64)), x);
}

/** Ops that pick or pool elements by their order. */
export const ordering = (): Rules => ({
  TopKV2: ({ inputs: [x], outputs: [, indices], grads: [g] }) => [scatterLast(g, indices, x)],
  ApproxTopK: ({ inputs: [x], outputs: [, indices], grads: [g], attrs }) => {
    const axes = x.shape.map((_, axis) => axis);
    const axis = axes.at(attrs.reduction_dimension as number) as number;
    const swap = (v: Tensor) => Transpose(v, axes.with(axis, axes.length - 1).with(-1, axis));
    return [swap(scatterLast(swap(g), swap(indices), swap(x)))];
  },
  // Elements that tie share the gradient.
  NthElement: ({ inputs: [x], outputs: [y], grads: [g] }) => {
    const chosen = castLike(Equal(x, ExpandDims(y, -1)), g);
    return [Mul(chosen, RealDiv(ExpandDims(g, -1), sumLast(chosen)))];
  },
  // Each output is the mean of its segment of the input.
  IsotonicRegression: ({ inputs: [x], outputs: [, segments], grads: [g] }) => {
    const ids = flatIndices(segments, x);
    const segmentTotal = (v: Tensor) => GatherV2(UnsortedSegmentSum(v, ids, Size(x, INT64)), ids, 0);
    return [castLike(RealDiv(segmentTotal(g), segmentTotal(OnesLike(g))), x)];
  },
});
