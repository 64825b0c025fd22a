/**
 * How `fit` weighs a batch. Its loss is any function of labels and predictions, which has no place for weights,
 * so they are held here for the losses that it calls.
 */
import { adopt } from "../../tensor/scope.ts";
import { retain, type Tensor } from "../../tensor/tensor.ts";
import { linesUp, type Weighting } from "./weighting.ts";

/** The last reduction that took the batch's weights. */
export interface Reduced {
  readonly result: Tensor;
  /** What the sum was divided by, unless that is the number of values. Null for a plain sum. */
  readonly divisor: Tensor | null | undefined;
}

let batch: { weighting: Weighting; reduced?: Reduced } | undefined;

export function weighingBatch<T>(weighting: Weighting, measure: () => T): [T, Reduced | undefined] {
  const outer = batch;
  const own: typeof batch = { weighting };
  batch = own;
  try {
    return [measure(), own.reduced];
  } finally {
    batch = outer;
    if (own.reduced?.divisor) adopt(own.reduced.divisor);
  }
}

/** Adds the batch's weights to a loss's own. A mask is for the model's outputs, and not for all else that is scored. */
export function withBatchWeights(own: Weighting, predictions: Tensor): Weighting {
  if (!batch) return own;
  const { weights, masks } = batch.weighting;
  return {
    weights: [...own.weights, ...weights],
    masks: [...own.masks, ...masks.filter((mask) => linesUp(mask, predictions))],
  };
}

export function noteReduced({ result, divisor }: Reduced): Tensor {
  if (!batch) return result;
  batch.reduced?.divisor?.dispose();
  batch.reduced = { result, divisor: divisor && retain(divisor) };
  return result;
}
