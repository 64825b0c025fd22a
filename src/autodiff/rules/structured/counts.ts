/** Weighted counts. Each weight gets the gradient of its bin. */
import { raw } from "../../../ops/raw.ts";
import type { Tensor } from "../../../tensor/tensor.ts";
import type { Rule, Rules, Tensors } from "../../rule.ts";
import { castLike, gatherOrZeros, reshapeLike } from "../steps.ts";
import { only, positionsIn } from "./moved.ts";

const { AddV2, FloorDiv, Less, Mul, Reshape, SelectV2, Shape, Size, Slice, Sub, Sum, UpperBound } = raw;

/** `find` gives the values that are counted, and the row of bins of each. The last inputs are the size and weights. */
function bincount(find: (inputs: Tensors) => [values: Tensor, rows?: Tensor]): Rule {
  return ({ inputs, grads: [g], attrs }) => {
    if (attrs.binary_output) return [];
    const [size, weights] = inputs.slice(-2) as [Tensor, Tensor];
    const [values, rows] = find(inputs);
    const flat = rows ? AddV2(Mul(castLike(rows, values), size), values) : values;
    const bins = Reshape(SelectV2(Less(values, size), flat, -1), [-1]);
    // There may be no weights, and then each value counts as one.
    const picked = gatherOrZeros(Reshape(g, [-1]), Slice(bins, [0], [Size(weights)]));
    return only(inputs.length - 1, reshapeLike(picked, weights));
  };
}

export const counts = (): Rules => ({
  Bincount: bincount(([values]) => [values]),
  DenseBincount: bincount(([values]) => [values, FloorDiv(positionsIn(values), Shape(values).slice("-1:"))]),
  SparseBincount: bincount(([indices, values]) => [values, Sum(indices.slice(":, :-1"), 1)]),
  RaggedBincount: bincount(([splits, values]) => {
    const after = UpperBound(
      Reshape(splits, [1, -1]),
      Reshape(castLike(positionsIn(values), splits), [1, -1]),
    );
    return [values, Sub(reshapeLike(after, values), 1)];
  }),
});
