import { dimsOf, product, vector } from "../../graph/sizes.ts";
import { raw } from "../../ops/raw.ts";
import { uniformSplits } from "../composite/partitions.ts";
import { type MaybeRagged, RaggedTensor } from "../composite/ragged_tensor.ts";
import { raggedOf, rankOf, withInner } from "../composite/rows.ts";
import { refuse } from "../define.ts";

/**
 * Applies `f`, which takes a ragged matrix, to the rows along the last axis of `x`. It gives one element for
 * each row, or a new row. Where `x` is dense, so is the result.
 */
export function alongLastAxis(x: MaybeRagged, f: (rows: RaggedTensor) => MaybeRagged): MaybeRagged {
  if (rankOf(x) === 0) refuse("the input must have at least one axis");
  if (x instanceof RaggedTensor) return rankOf(x) === 2 ? f(x) : withInner(x, alongLastAxis(x.values, f));
  const outer = dimsOf(x).slice(0, -1);
  const splits = uniformSplits(product(vector(...outer)), x.dim(-1), "int64");
  const result = f(raggedOf(raw.Reshape(x, [-1]), splits));
  return result instanceof RaggedTensor
    ? raw.Reshape(result.values, [...outer, -1])
    : raw.Reshape(result, vector(...outer));
}
