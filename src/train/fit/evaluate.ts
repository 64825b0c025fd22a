import { checkOptions, refuseStray } from "../../base/options.ts";
import type { Dataset } from "../../data/dataset.ts";
import { Batches } from "./batches.ts";
import type { CompiledStep } from "./compiled_step.ts";
import { Means } from "./means.ts";
import { evaluationStep } from "./step.ts";
import { TASK_OPTIONS, Task } from "./task.ts";
import type { EvaluateOptions, Predictor, Scores } from "./types.ts";

/**
 * The mean loss and metrics of a model over a dataset of `[x, y]` batches, with `training` false.
 *
 * @example
 * ```ts
 * using data = tf.Dataset.fromTensorSlices([tf.tensor([1, 2, 3]), tf.tensor([2, 4, 9])]).batch(2);
 * await tf.evaluate((x: tf.Tensor) => x.mul(2), data, { loss: tf.nn.losses.meanAbsoluteError }); // { loss: 1 }
 * ```
 */
export async function evaluate<X, Y, P, Metric extends string = never>(
  model: Predictor<X, P>,
  dataset: Dataset<readonly [X, Y]>,
  options: EvaluateOptions<Y, P, Metric>,
  ...extra: []
): Promise<Scores<Metric>> {
  refuseStray("evaluate a model", [model, dataset, options], extra);
  const attempt = "evaluate a model";
  checkOptions(attempt, options, TASK_OPTIONS);
  await using evaluation = new Evaluation(new Task(attempt, model, options), dataset);
  return (await evaluation.run()).scores;
}

/** Scores a model on a dataset, any number of times, with one compiled step. */
export class Evaluation implements AsyncDisposable {
  readonly #names: readonly string[];
  readonly #batches: Batches;
  readonly #step: CompiledStep;

  constructor(task: Task, dataset: unknown, what = "the dataset") {
    this.#names = task.names;
    this.#batches = new Batches(dataset, task, { what });
    this.#step = evaluationStep(task);
  }

  async run(): Promise<Means> {
    const means = new Means(this.#names);
    await this.#batches.epoch((batch, examples) => means.add(this.#step.run(batch), examples));
    return means;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#step[Symbol.dispose]();
    await this.#batches[Symbol.asyncDispose]();
  }
}
