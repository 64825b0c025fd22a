/** From scores, [..., queries, keys], to the weights that attention mixes values by. Call these inside a `tidy`. */
import { checkChoice } from "../../base/options.ts";
import type { Int } from "../../graph/sizes.ts";
import { inDType, widened } from "../../library/nn/precision.ts";
import { raw } from "../../ops/raw.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import type { Floats } from "../base/types.ts";

/** Attention's output, and the weight that each query gave each key. */
export interface WithScores {
  output: Floats;
  scores: Floats;
}

/** What a query that may see no key attends to: nothing, or all of them alike. */
export type EmptyRows = "zero" | "uniform";

export function checkEmptyRows(attempt: string, given: EmptyRows = "zero"): EmptyRows {
  return checkChoice(attempt, "emptyRows", given, ["zero", "uniform"] as const);
}

/** Finite, since the softmax of a row of infinities is NaN. */
const HIDDEN_SCORE = -1e30;

/** Whether a pair is in all of the masks. Undefined if there are none. */
export function allOf(masks: (Tensor | undefined)[]): Tensor | undefined {
  return masks.reduce((all, mask) => (all && mask ? all.logicalAnd(mask) : (all ?? mask)), undefined);
}

interface Reach {
  readonly causal: boolean;
  /** How far a key may be from a query, itself counted. */
  readonly window?: number;
  /** The position of the first query among the keys. */
  readonly offset?: Int;
}

/** [queries, keys]: which keys are within each query's reach. Undefined if all are. */
export function inReach(scores: Tensor, { causal, window, offset = 0 }: Reach): Tensor | undefined {
  if (!causal && window === undefined) return undefined;
  const positions = (axis: number): Tensor => raw.Range(0, scores.dim(axis), 1);
  const behind = positions(-2).add(offset).expandDims(1).sub(positions(-1));
  return allOf([causal ? behind.greaterEqual(0) : undefined, window ? behind.abs().less(window) : undefined]);
}

/** The softmax over `visible` keys, where each query has one. A sum's gradient costs nothing, unlike a selection's. */
export function causalWeightsOf(scores: Tensor, visible: Tensor): Tensor {
  const wide = widened(scores);
  return inDType(wide.add(visible.logicalNot().cast(wide.dtype).mul(HIDDEN_SCORE)).softmax(), scores.dtype);
}

/** The softmax over the keys that are `visible`. */
export function weightsOf(scores: Tensor, visible: Tensor | undefined, emptyRows: EmptyRows): Tensor {
  const wide = widened(scores);
  if (!visible) return inDType(wide.softmax(), scores.dtype);
  const weights = wide.where(visible, HIDDEN_SCORE).softmax();
  return inDType(
    emptyRows === "zero" ? weights.mul(visible.any(-1, { keepDims: true }).cast(wide.dtype)) : weights,
    scores.dtype,
  );
}
