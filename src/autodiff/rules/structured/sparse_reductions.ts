/** Sums and maxima of sparse tensors, into dense or sparse results. */
import { raw } from "../../../ops/raw.ts";
import type { Tensor } from "../../../tensor/tensor.ts";
import type { Rule, Rules, Tensors } from "../../rule.ts";
import { castLike } from "../steps.ts";
import { groupsOf, valuesAt } from "./patterns.ts";

const { Any, Equal, FloorMod, GatherNd, GatherV2, Mul, Range, RealDiv, Reshape, SelectV2, Size } = raw;
const { SparseReduceSumSparse, UnsortedSegmentSum } = raw;

/** The index of each element's result, with the reduced axes kept, and a way to read a result for each element. */
function reductionOf([indices, values, shape, axes]: Tensors, isSparse: boolean) {
  const rank = Size(shape);
  const isReduced = Any(Equal(Range(0, rank, 1), Reshape(FloorMod(axes, rank), [-1, 1])), 0);
  const kept = SelectV2(isReduced, 1, shape);
  const cells = FloorMod(indices, kept);
  const pattern = isSparse && SparseReduceSumSparse(indices, values, shape, axes, { keep_dims: true })[0];
  const spread = (y: Tensor) => (pattern ? valuesAt(pattern, y, cells) : GatherNd(Reshape(y, kept), cells));
  return { cells, spread };
}

/** `at` is the output that holds the values: 0 of a dense result, and 1 of a sparse one. */
const sum =
  (at: 0 | 1): Rule =>
  ({ inputs, grads }) => [null, reductionOf(inputs, at === 1).spread(grads[at])];

/** Elements that tie share the gradient equally. */
const max =
  (at: 0 | 1): Rule =>
  ({ inputs, outputs, grads }) => {
    const { cells, spread } = reductionOf(inputs, at === 1);
    const chosen = castLike(Equal(inputs[1], spread(outputs[at])), inputs[1]);
    const groups = groupsOf(cells);
    const ties = GatherV2(UnsortedSegmentSum(chosen, groups, Size(chosen)), groups, 0);
    return [null, Mul(spread(grads[at]), RealDiv(chosen, ties))];
  };

export const sparseReductions = (): Rules => ({
  SparseReduceSum: sum(0),
  SparseReduceSumSparse: sum(1),
  SparseReduceMax: max(0),
  SparseReduceMaxSparse: max(1),
});
