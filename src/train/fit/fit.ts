import { invalid, TensorFlowError } from "../../../ffi/error.ts";
import { show } from "../../../meta/show.ts";
import { checkChoice, checkInteger, checkOptions } from "../../context/options.ts";
import type { Dataset } from "../../data/dataset.ts";
import { hasVariables } from "../../variable/stateful.ts";
import { Variable } from "../../variable/variable.ts";
import { Optimizer } from "../optimizers/optimizer.ts";
import { Batches } from "./batches.ts";
import { EpochLog } from "./epoch_log.ts";
import { Evaluation } from "./evaluate.ts";
import { Means } from "./means.ts";
import { Progress } from "./progress.ts";
import { resume } from "./resume.ts";
import { type Learner, runGuarded, trainingStep } from "./step.ts";
import { TASK_OPTIONS, Task } from "./task.ts";
import type { Epoch, FitOptions, Predictor } from "./types.ts";

const ATTEMPT = "fit a model";
const OPTIONS = [
  "optimizer",
  "variables",
  "epochs",
  "stepsPerEpoch",
  "validation",
  "logDir",
  "checkpoint",
  "fastForward",
  "onEpoch",
  "verbose",
];

/**
 * Trains a model on a dataset of `[x, y]` batches, and gives the scores of each epoch that it ran.
 *
 * @example
 * ```ts
 * using model = new tf.nn.Dense(1, 1);
 * using optimizer = new tf.optimizers.SGD({ learningRate: 0.1 });
 * using data = tf.Dataset.fromTensorSlices([tf.tensor([[0], [1]]), tf.tensor([[1], [3]])]).batch(2);
 * const history = await tf.fit(model, data, { optimizer, loss: tf.nn.losses.meanSquaredError, epochs: 5 });
 * console.log(history.at(-1)?.loss);
 * ```
 */
export async function fit<X, Y, P, Metric extends string = never>(
  model: Predictor<X, P>,
  dataset: Dataset<readonly [X, Y]>,
  options: FitOptions<X, Y, P, Metric>,
): Promise<Epoch<Metric>[]> {
  checkOptions(ATTEMPT, options, [...OPTIONS, ...TASK_OPTIONS]);
  const {
    epochs = 1,
    stepsPerEpoch: steps,
    checkpoint,
    onEpoch,
    fastForward = true,
    verbose = true,
  } = options;
  checkInteger(ATTEMPT, "epochs", epochs);
  if (steps !== undefined) checkInteger(ATTEMPT, "stepsPerEpoch", steps, [1]);
  checkChoice(ATTEMPT, "fastForward", fastForward, [true, false]);
  checkChoice(ATTEMPT, "verbose", verbose, [true, false]);
  if (onEpoch !== undefined && typeof onEpoch !== "function")
    throw invalid(`Cannot ${ATTEMPT}: onEpoch must be a function, not ${show(onEpoch)}`);

  const task = new Task(ATTEMPT, model, options);
  using step = trainingStep(task, learnerOf(model, options));
  await using batches = new Batches(dataset, task, { steps, ifEndless: "Give stepsPerEpoch" });
  await using validation =
    options.validation === undefined
      ? null
      : new Evaluation(task, options.validation, "the validation dataset");
  task.signal?.throwIfAborted();
  using log = options.logDir === undefined ? null : new EpochLog(options.logDir);
  using progress = verbose ? new Progress(epochs) : null;

  const finished = checkpoint === undefined ? 0 : resume(checkpoint);
  if (finished > 0) progress?.say(`Resuming after epoch ${finished}`);
  if (fastForward && finished < epochs) await batches.skip(finished);

  const history: Epoch<Metric>[] = [];
  for (let epoch = finished + 1; epoch <= epochs; epoch++) {
    const start = performance.now();
    const means = new Means(task.names);
    await batches.epoch((batch, examples) => {
      const scores = runGuarded(step, batch);
      if (!Number.isFinite(scores[0]))
        throw diverged(scores[0]!, `step ${means.batches + 1} of epoch ${epoch}`);
      means.add(scores, examples);
      progress?.step(epoch, means, batches.length);
    });
    const checked = validation && { validation: await validation.run() };
    const seconds = (performance.now() - start) / 1000;
    const result = { epoch, ...means.scores, ...checked, seconds } as Epoch<Metric>;
    history.push(result);
    log?.write(result);
    checkpoint?.save(epoch);
    progress?.epoch(result);
    if ((await onEpoch?.(result)) === "stop") break;
  }
  return history;
}

function learnerOf(
  model: unknown,
  { optimizer, variables }: Pick<FitOptions, "optimizer" | "variables">,
): Learner {
  if (!(optimizer instanceof Optimizer))
    throw invalid(
      `Cannot ${ATTEMPT}: optimizer must be such as new tf.optimizers.Adam(), not ${show(optimizer)}`,
    );
  const trainable = (all: Iterable<Variable>) => [...new Set(all)].filter((variable) => variable.trainable);
  if (variables === undefined) {
    if (hasVariables(model))
      return { optimizer, variables: () => trainable(model.namedVariables().values()) };
    throw invalid(
      `Cannot ${ATTEMPT}: it is not a Module, so its variables are not known. Give them as variables`,
    );
  }
  if (!Array.isArray(variables) || !variables.every((variable) => variable instanceof Variable))
    throw invalid(`Cannot ${ATTEMPT}: variables must be an array of Variables, not ${show(variables)}`);
  return { optimizer, variables: () => trainable(variables) };
}

function diverged(loss: number, when: string): TensorFlowError {
  return new TensorFlowError(
    "INVALID_ARGUMENT",
    `Cannot ${ATTEMPT}: the loss is ${Number.isNaN(loss) ? "NaN" : "infinite"} at ${when}, whose update was not applied. ` +
      "Check the data for NaN, lower the learning rate, or clip the gradients",
  );
}
