/** How the sparse functions read their arguments, and make their results. For use inside `define`. */
import { show } from "../../../meta/show.ts";
import { specOf } from "../../tensor/composite.ts";
import { SparseTensor, sparseOf } from "../composite/sparse_tensor.ts";
import { refuse } from "../define.ts";
import { tensorOf } from "../operands.ts";
import type { Tensor } from "../types.ts";

/** The indices, values and dense shape of an argument, in the order that ops take them. */
export function sparseParts(x: unknown, name = "the input"): [Tensor, Tensor, Tensor] {
  if (x instanceof SparseTensor) return [x.indices, x.values, x.denseShape];
  return refuse(`${name} must be a tf.SparseTensor, not ${show(x)}. Make one with tf.sparse.fromDense`);
}

/** The rank of `x`, for a function that cannot do without it. */
export function sparseRank(x: SparseTensor): number {
  sparseParts(x);
  return x.rank ?? refuse("the rank of the input is unknown. Give its signature a shape");
}

/** A result with the shape of `x`, and new references to its parts. */
export function likeSparse(x: SparseTensor, indices: Tensor, values: Tensor): SparseTensor {
  return sparseOf([tensorOf(indices), tensorOf(values), tensorOf(x.denseShape)], specOf(x).shape);
}
