import { raw } from "../../ops/raw.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import type { Reduced } from "./batch_weights.ts";
import { exampleValues, type Values } from "./formula.ts";
import { combine, spreadOver, type Weighting } from "./weighting.ts";

export const REDUCTIONS = [
  "sum_over_batch_size",
  "mean",
  "mean_with_sample_weight",
  "sum",
  "none",
  null,
] as const;

/** `"mean"` and `"sum_over_batch_size"` divide by the number of values, and `"mean_with_sample_weight"` by the weights' sum. */
export type Reduction = "sum_over_batch_size" | "mean" | "mean_with_sample_weight" | "sum" | "none" | null;

/** Weighs the examples' values, and reduces them. Call it inside a `tidy`. */
export function reduce(given: Values, { weights, masks }: Weighting, reduction: Reduction): Reduced {
  const weighting = { weights, masks: given.mask ? [...masks, given.mask] : masks };
  const [first] = [...weights, ...weighting.masks];
  if (!first && reduction?.match(/mean|batch/)) return { result: given.values.mean(), divisor: undefined };

  let values = exampleValues(given);
  // A loss of the whole batch, such as Dice's, stands for each example.
  if (first && values.rank === 0) values = spreadOver(values, first);
  const { weight, mask } = combine(weighting, values);
  // A masked value may be NaN, which a product would keep.
  const masked = (x: Tensor) => (mask ? raw.SelectV2(mask, x, 0) : x);
  const weighed = masked(weight ? values.mul(spreadOver(weight, values)) : values);
  if (reduction === "none" || reduction === null) return { result: weighed, divisor: null };
  if (reduction === "sum") return { result: weighed.sum(), divisor: null };
  const counted =
    weight && reduction === "mean_with_sample_weight"
      ? masked(weight)
      : mask && spreadOver(mask, values).cast(values.dtype);
  if (!counted) return { result: weighed.mean(), divisor: undefined };
  const divisor = counted.sum();
  return { result: raw.DivNoNan(weighed.sum(), divisor), divisor };
}
