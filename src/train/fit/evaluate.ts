import { checkOptions, refuseStray } from "../../base/options.ts";
import { MultiWorker } from "../../distribute/parallel/multi_worker.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { Batches } from "./batches.ts";
import type { CompiledStep } from "./compiled_step.ts";
import { MEASURE_OPTIONS } from "./measures.ts";
import { Scorer } from "./scorer.ts";
import { labelledSource, refuseUnpaired, type Source } from "./source.ts";
import { evaluationStep } from "./step.ts";
import { checkStrategy, sumOverWorkers } from "./strategy.ts";
import { TASK_OPTIONS, Task } from "./task.ts";
import { Totals } from "./totals.ts";
import type { EvaluateOptions, LabelledData, Predictor, Scores } from "./types.ts";

export const EVALUATE_OPTIONS: readonly string[] = [
  ...MEASURE_OPTIONS,
  "sampleWeight",
  "strategy",
  ...TASK_OPTIONS,
];

/**
 * The loss and metrics of a model, with `training` false. The data is `[x, y]` or `[x, y, weight]`, as tensors or
 * arrays, or a dataset of such batches.
 *
 * @example
 * ```ts
 * const [x, y] = [[1, 2, 3], [2, 4, 9]];
 * await tf.evaluate((x) => x.mul(2), [x, y], { loss: tf.losses.meanAbsoluteError }); // { loss: 1 }
 * ```
 */
export async function evaluate<X = Tensor, Y = Tensor, P = Tensor, Metric extends string = never>(
  model: Predictor<X, P>,
  data: LabelledData<X, Y>,
  options: EvaluateOptions<Y, P, Metric>,
  ...extra: []
): Promise<Scores<Metric>> {
  const attempt = "evaluate a model";
  refuseUnpaired(attempt, options, extra);
  refuseStray(attempt, [model, data, options], extra);
  checkOptions(attempt, options, EVALUATE_OPTIONS);
  const task = new Task(attempt, model, options);
  const scorer = new Scorer(task, options);
  const strategy = checkStrategy(task, options.strategy);
  using source = labelledSource(task, data, options);
  await using evaluation = new Evaluation(task, scorer, source);
  const totals = await evaluation.run();
  if (strategy instanceof MultiWorker) totals.pool((numbers) => sumOverWorkers(strategy, numbers));
  return totals.scores;
}

/** Scores a model on some data, any number of times, with one compiled step. */
export class Evaluation implements AsyncDisposable {
  readonly #scorer: Scorer;
  readonly #batches: Batches;
  readonly #step: CompiledStep;

  constructor(task: Task, scorer: Scorer, source: Source) {
    this.#scorer = scorer;
    this.#batches = new Batches(task, source);
    this.#step = evaluationStep(task, scorer);
  }

  async run(): Promise<Totals> {
    const totals = new Totals(this.#scorer);
    await this.#batches.epoch((batch) => totals.add(this.#step.run(batch)));
    return totals;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#step[Symbol.dispose]();
    await this.#batches[Symbol.asyncDispose]();
  }
}
