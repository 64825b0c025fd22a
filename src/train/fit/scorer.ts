import { show } from "../../../meta/show.ts";
import { isFloat } from "../../library/operands.ts";
import { rememberingLogits } from "../../nn/base/logits.ts";
import { collectLosses, weightPenalties } from "../../nn/base/penalties.ts";
import { weighingBatch } from "../../nn/losses/batch_weights.ts";
import { reduce } from "../../nn/losses/reduce.ts";
import { linesUp, weightsFor } from "../../nn/losses/weighting.ts";
import { BATCH_TOTALS, Metric } from "../../nn/metrics/metric.ts";
import { castTo } from "../../ops/cast.ts";
import { raw } from "../../ops/raw.ts";
import { Tensor } from "../../tensor/tensor.ts";
import { type ClassWeigher, classWeigher } from "./class_weights.ts";
import {
  type Entry,
  type LossEntry,
  lossesOf,
  type MeasureFunction,
  type MeasureOptions,
  metricsOf,
} from "./measures.ts";
import { type Outcome, operandsFor } from "./operands.ts";
import { type Batch, tracedExamples } from "./rows.ts";
import type { Task } from "./task.ts";

/** A scalar for a batch, and how it combines with those of others. */
export interface Score {
  readonly value: Tensor;
  /** What it is a mean over: by default the examples. Null for a sum. */
  readonly divisor?: Tensor | null | undefined;
}

/** A forward pass. */
export interface Pass extends Outcome {
  /** Each loss before its factor, and then the sum of the layers' penalties, if there are any. */
  readonly losses: Score[];
}

/** How a model is judged. Its methods run inside a step. */
export class Scorer {
  readonly losses: readonly LossEntry[];
  readonly metrics: readonly Entry[];
  /** The metrics that are means of the batches' values. */
  readonly functions: readonly Entry<MeasureFunction>[];
  /** The metrics whose totals add up. */
  readonly stateful: readonly Entry<Metric>[];
  readonly #task: Task;
  readonly #weighClasses: ClassWeigher | undefined;

  constructor(task: Task, options: MeasureOptions & { classWeight?: unknown }) {
    this.#task = task;
    this.losses = lossesOf(task, options);
    this.metrics = metricsOf(task, options, this.losses);
    this.stateful = this.metrics.filter((each): each is Entry<Metric> => each.measure instanceof Metric);
    this.functions = this.metrics.filter(({ measure }) => !(measure instanceof Metric)) as never;
    this.#weighClasses =
      options.classWeight === undefined ? undefined : classWeigher(task, options.classWeight);
  }

  /** How many scalars a batch is scored by: the losses, the penalties and the functions. */
  get size(): number {
    return this.losses.length + 1 + this.functions.length;
  }

  /** Runs the model and its losses. */
  run(batch: Batch, training: boolean): Pass {
    return rememberingLogits(() => this.#run(batch, training));
  }

  #run(batch: Batch, training: boolean): Pass {
    const { result, losses: added } = collectLosses(() => this.#task.forward(batch[0], training));
    const { output: predictions, mask } = result;
    const classWeights = training ? this.#weighClasses?.(batch[1], predictions) : undefined;
    const pass: Pass = { batch, predictions, mask, classWeights, losses: [] };
    for (const loss of this.losses) pass.losses.push(this.#measure(loss, pass));
    const penalties = [...added, ...weightPenalties(this.#task.state())];
    if (penalties.length > 0)
      pass.losses.push({ value: sumOf(penalties.map((x) => (x.rank === 0 ? x : x.sum()))) });
    return pass;
  }

  /** What adds up to the loss that is minimised. */
  terms({ losses }: Pass): Score[] {
    return losses.map((loss, at) => {
      const factor = this.losses[at]?.factor ?? 1;
      return factor === 1 ? loss : { ...loss, value: loss.value.mul(factor) };
    });
  }

  /** The `size` scalars. */
  scores(pass: Pass): Score[] {
    const noPenalty =
      pass.losses.length > this.losses.length ? [] : [{ value: raw.Identity(0, { T: "float32" }) }];
    return [...pass.losses, ...noPenalty, ...this.functions.map((metric) => this.#measure(metric, pass))];
  }

  /** What the batch adds to each stateful metric. */
  totals(pass: Pass): Tensor[] {
    return this.stateful.map((entry) => {
      const { labels, predictions, weighting } = operandsFor(this.#task, entry, pass);
      const [first, second] = weighting.weights;
      const sampleWeight = second ? weightsFor({ weights: weighting.weights, masks: [] }, second) : first;
      const options = { sampleWeight: sampleWeight ?? null, mask: weighting.masks[0] ?? null };
      return entry.measure[BATCH_TOTALS](labels as Tensor, predictions as Tensor, options);
    });
  }

  /** What a step gives, for a `Totals`: the scalars and then their weights in one vector, and the metrics' totals. */
  reading(pass: Pass, scores: readonly Score[] = this.scores(pass)): Tensor[] {
    const examples = tracedExamples(pass.batch);
    const dtype = widestOf(scores.map(({ value }) => value));
    const all = [...scores.map(({ value }) => value), ...scores.map(({ divisor }) => divisor ?? examples)];
    return [raw.Pack(all.map((x) => (typeof x === "number" ? x : castTo(x, dtype)))), ...this.totals(pass)];
  }

  changedWidth(metric: number): Error {
    const { name } = this.stateful[metric]!;
    return this.#task.error(
      `${show(name)} counts by class, and the number of classes differs between batches`,
    );
  }

  #measure(entry: Entry<MeasureFunction>, pass: Pass): Score {
    const { labels, predictions, weighting } = operandsFor(this.#task, entry, pass);
    const [given, reduced] = weighingBatch(weighting, () => entry.measure(labels, predictions));
    const name = show(entry.name);
    if (!(given instanceof Tensor))
      throw this.#task.error(`${name} must return a Tensor, not ${show(given)}`);
    const values = isFloat(given.dtype) ? given : castTo(given, "float32");
    if (values.rank === 0) {
      if (reduced || weighting.weights.length === 0)
        return { value: values, divisor: reduced?.result === given ? reduced.divisor : undefined };
      throw this.#task.error(
        `${name} gives one number for the batch, so its examples cannot be weighted. Have it give a value for each example`,
      );
    }
    const { weights } = weighting;
    const masks = weighting.masks.filter((mask) => mask.rank! <= values.rank! && linesUp(mask, values));
    // As in Keras, a loss is divided by the number of values, and a metric by the sum of their weights.
    const { result: value, divisor } =
      "factor" in entry || weights.length === 0
        ? reduce({ values }, { weights, masks }, "mean")
        : reduce(
            { values },
            { weights: [weightsFor({ weights, masks }, values)], masks },
            "mean_with_sample_weight",
          );
    return { value, divisor };
  }
}

function widestOf(scalars: readonly Tensor[]): "float32" | "float64" {
  return scalars.some(({ dtype }) => dtype === "float64") ? "float64" : "float32";
}

export function sumOf(scalars: readonly Tensor[]): Tensor {
  return scalars.length === 1 ? scalars[0]! : raw.AddN(scalars.map((x) => castTo(x, widestOf(scalars))));
}
