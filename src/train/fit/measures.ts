/** Reads the options `loss`, `lossWeights`, `metrics` and `weightedMetrics`. */
import { show } from "../../../meta/show.ts";
import { checkOptions } from "../../base/options.ts";
import { checkNumber } from "../../base/ranges.ts";
import { Metric } from "../../nn/metrics/metric.ts";
import { isRecord } from "../../tensor/structure.ts";
import type { Task } from "./task.ts";
import type { AnyFitOptions, Measure } from "./types.ts";

export const MEASURE_OPTIONS: readonly string[] = ["loss", "lossWeights", "metrics", "weightedMetrics"];
export type MeasureOptions = Pick<AnyFitOptions, "loss" | "lossWeights" | "metrics" | "weightedMetrics">;

export type MeasureFunction = Measure<unknown, unknown>;

export interface Entry<M = MeasureFunction | Metric> {
  /** What it is reported under. */
  readonly name: string;
  readonly measure: M;
  /** The key or index of the output that it scores. Without one, it is given them all. */
  readonly output: string | undefined;
  readonly isWeighted: boolean;
}

export interface LossEntry extends Entry<MeasureFunction> {
  readonly factor: number;
}

/** The other fields of an epoch's result. */
const RESERVED = ["loss", "epoch", "seconds", "validation"];

/** Whether it has an entry for each of several outputs. */
export const isKeyed = (value: unknown): value is Record<string, unknown> =>
  isRecord(value) || Array.isArray(value);

export function lossesOf(task: Task, { loss, lossWeights = {} }: MeasureOptions): LossEntry[] {
  const given: [string | undefined, unknown][] = isKeyed(loss)
    ? Object.entries(loss).filter(([, each]) => each !== null)
    : [[undefined, loss]];
  if (given.length === 0) throw task.error("loss names no output. Give it a function for at least one");
  if (!isKeyed(lossWeights))
    throw task.error(`lossWeights must be an object or an array of numbers, not ${show(lossWeights)}`);
  const factors = new Map(Object.entries(lossWeights).filter(([, each]) => each !== null));
  const stray = [...factors.keys()].find((key) => !given.some(([output]) => output === key));
  if (stray) throw task.error(`lossWeights names the output ${show(stray)}, and loss has no entry for it`);
  return given.map(([output, measure]) => {
    const name = output === undefined ? "loss" : `${output}_loss`;
    if (typeof measure !== "function")
      throw task.error(
        `${show(name)} must be a function of labels and predictions, such as tf.losses.meanSquaredError, not ${show(measure)}`,
      );
    const factor = checkNumber(
      task.attempt,
      `lossWeights[${output}]`,
      factors.get(output!) ?? 1,
      "that is finite",
    );
    return { name, output, factor, measure: measure as MeasureFunction, isWeighted: true };
  });
}

export function metricsOf(task: Task, options: MeasureOptions, losses: readonly LossEntry[]): Entry[] {
  const taken = new Set([...RESERVED, ...losses.map(({ name }) => name)]);
  return (["metrics", "weightedMetrics"] as const).flatMap((option) => {
    const { [option]: given = {} } = options;
    if (!isRecord(given))
      throw task.error(
        `${option} must be an object such as { auc: new tf.metrics.AUC() }, not ${show(given)}`,
      );
    return Object.entries(given).map(([name, entry]: [string, unknown]) => {
      if (taken.has(name))
        throw task.error(`the result has its own "${name}". Give that metric another name`);
      taken.add(name);
      if (isRecord(entry)) checkOptions(`${task.attempt} with ${show(name)}`, entry, ["output", "metric"]);
      const { output, metric: measure } = isRecord(entry) ? entry : { output: undefined, metric: entry };
      if (Object(measure).prototype instanceof Metric)
        throw task.error(
          `${show(name)} is the class ${(measure as Metric).name}. Make a metric of it with new`,
        );
      if (typeof measure !== "function" && !(measure instanceof Metric))
        throw task.error(
          `${show(name)} must be a function of labels and predictions, or one of tf.metrics that takes both, not ${show(measure)}`,
        );
      return { name, measure, output: output?.toString(), isWeighted: option !== "metrics" } as Entry;
    });
  });
}
