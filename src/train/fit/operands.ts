/** What a loss or a metric is given, out of a batch and the model's outputs. */
import { show } from "../../../meta/show.ts";
import { isRagged } from "../../library/composite/rows.ts";
import { raggedMask } from "../../nn/base/inputs.ts";
import { accuracy } from "../../nn/losses/accuracy.ts";
import * as aliases from "../../nn/losses/aliases.ts";
import type { Weighting } from "../../nn/losses/weighting.ts";
import { Metric } from "../../nn/metrics/metric.ts";
import { raw } from "../../ops/raw.ts";
import { Tensor } from "../../tensor/tensor.ts";
import { type Entry, isKeyed } from "./measures.ts";
import type { Batch } from "./rows.ts";
import type { Task } from "./task.ts";

/** A batch, and what the model made of it. */
export interface Outcome {
  readonly batch: Batch;
  readonly predictions: unknown;
  readonly mask: Tensor | undefined;
  readonly classWeights: Tensor | undefined;
}

interface Operands {
  readonly labels: unknown;
  readonly predictions: unknown;
  readonly weighting: Weighting;
}

/** The library's score one dense tensor. A function of the user's takes whatever the model gives. */
function isBuiltIn(measure: object): boolean {
  return (
    measure instanceof Metric ||
    "with" in measure ||
    [accuracy, ...Object.values(aliases)].includes(measure as never)
  );
}

export function operandsFor(
  task: Task,
  { name, output, isWeighted, measure }: Entry,
  outcome: Outcome,
): Operands {
  const pick = (all: unknown, what: string): unknown => {
    if (output === undefined) return all;
    if (isKeyed(all) && Object.hasOwn(all, output)) return all[output];
    const found = isKeyed(all) ? `have only ${Object.keys(all).join(", ")}` : "are one tensor";
    throw task.error(`${show(name)} is for the output ${show(output)}, and the ${what} ${found}`);
  };
  const [, allLabels, allWeights] = outcome.batch;
  const [labels, predictions] = [pick(allLabels, "labels"), pick(outcome.predictions, "predictions")];
  const weight = isWeighted
    ? padded(isKeyed(allWeights) ? pick(allWeights, "weights") : allWeights)
    : undefined;
  if (weight !== undefined && !(weight instanceof Tensor))
    throw task.error(`the weights for ${show(name)} must be one tensor, not ${show(weight)}`);
  const weights = [weight, isWeighted && outcome.classWeights].filter((each) => each instanceof Tensor);
  const masks = outcome.mask && outcome.predictions instanceof Tensor ? [outcome.mask] : [];
  if (!isBuiltIn(measure)) return { labels, predictions, weighting: { weights, masks } };

  if (isKeyed(predictions)) {
    const way = name === "loss" ? "Give an object or an array of losses" : "Give it as { output, metric }";
    throw task.error(
      `${show(name)} scores one output, and the model gives ${Object.keys(predictions).join(", ")}. ${way}`,
    );
  }
  const ragged = [labels, predictions].find(isRagged);
  const isThere = ragged && raggedMask(ragged);
  return {
    labels: padded(labels),
    predictions: padded(predictions),
    weighting: { weights, masks: isThere ? [masks.reduce((a, b) => raw.LogicalAnd(a, b), isThere)] : masks },
  };
}

function padded(x: unknown): unknown {
  return isRagged(x) ? x.toTensor() : x;
}
