/** How much each value of a loss or a metric counts. Call these inside a `tidy`. */
import type { DType } from "../../../meta/dtypes.ts";
import { showShape } from "../../../meta/show.ts";
import { shapeOf } from "../../graph/sizes.ts";
import { refuse } from "../../library/define.ts";
import { knownRank, tensorOf } from "../../library/operands.ts";
import { castTo } from "../../ops/cast.ts";
import { raw } from "../../ops/raw.ts";
import type { Input } from "../../ops/types.ts";
import { partialShapeOf, type Tensor } from "../../tensor/tensor.ts";

/** What makes some examples count for more than others. Both line up with the first axes of the values. */
export interface WeightOptions {
  /** One number, one for each example, or one for each step of each sequence. */
  sampleWeight?: Input | null;
  /** False for the values to leave out, such as padding. They do not count towards a mean. */
  mask?: Input | null;
}

export const WEIGHT_OPTIONS: readonly string[] = ["sampleWeight", "mask"];

/** Several of either kind multiply. */
export interface Weighting {
  readonly weights: readonly Tensor[];
  readonly masks: readonly Tensor[];
}

export function weightingOf({ sampleWeight, mask }: WeightOptions, dtype: DType): Weighting {
  return {
    weights: sampleWeight == null ? [] : [numbersOf(sampleWeight, dtype)],
    masks: mask == null ? [] : [tensorOf(mask)],
  };
}

/** JS numbers are read as `dtype` at once, as float32 would round them. */
export function numbersOf(given: Input, dtype: DType): Tensor {
  const x = tensorOf(given);
  return castTo(x.dtype === "float32" && dtype === "float64" ? tensorOf(given, dtype) : x, dtype);
}

/** The most axes that a weight or a mask tells apart. */
export function rankOfWeighting({ weights, masks }: Weighting): number {
  const ranks = [...weights, ...masks].map((x) => {
    const rank = knownRank(x, "the weights");
    return rank > 1 && x.shape.at(-1) === 1 ? rank - 1 : rank;
  });
  return Math.max(0, ...ranks);
}

/** Whether the sizes of `weights` may be the first of `values`, or 1. */
export function linesUp(weights: Tensor, values: Tensor): boolean {
  const shape = partialShapeOf(values);
  return (partialShapeOf(weights) ?? []).every((size, axis) => {
    const wanted = shape ? (shape[axis] ?? 1) : -1;
    return size === 1 || size === wanted || size < 0 || wanted < 0;
  });
}

/** Gives weights the rank of the values, so that they broadcast from the first axis and not the last. */
function lineUp(weights: Tensor, values: Tensor, name: string): Tensor {
  if (weights.rank === 0) return weights;
  if (!linesUp(weights, values))
    refuse(
      `${name} has shape ${showShape(weights.shape)}, and the values that it is for have ${showShape(values.shape)}. Its sizes must be their first ones`,
    );
  const rank = knownRank(values, "the predictions");
  let lined = weights;
  while (knownRank(lined, name) > rank) lined = lined.squeeze(-1);
  while (lined.rank! < rank) lined = lined.expandDims(-1);
  return lined;
}

/** The product of the weights, and where all the masks hold, each ready to broadcast to `values`. */
export function combine({ weights, masks }: Weighting, values: Tensor): { weight?: Tensor; mask?: Tensor } {
  const factors = weights.map((each) => lineUp(castTo(each, values.dtype), values, "sampleWeight"));
  const conditions = masks.map((each) => lineUp(castTo(each, "bool"), values, "mask"));
  return {
    ...(factors.length > 0 && { weight: factors.reduce((a, b) => a.mul(b)) }),
    ...(conditions.length > 0 && { mask: conditions.reduce((a, b) => raw.LogicalAnd(a, b)) }),
  };
}

/** Unlike a product, this fails where `x` is the larger. */
export function spreadOver(x: Tensor, values: Tensor): Tensor {
  return raw.BroadcastTo(x, shapeOf(values));
}

/** The weight of each value, which is 0 where it is masked. */
export function weightsFor(weighting: Weighting, values: Tensor): Tensor {
  const { weight = raw.OnesLike(values), mask } = combine(weighting, values);
  return spreadOver(mask ? raw.SelectV2(mask, weight, 0) : weight, values);
}
