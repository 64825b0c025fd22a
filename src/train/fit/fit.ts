import { invalid, TensorFlowError } from "../../../ffi/error.ts";
import { show } from "../../../meta/show.ts";
import { checkChoice, checkInteger, checkOptions, refuseStray } from "../../base/options.ts";
import type { Dataset } from "../../data/dataset.ts";
import { MultiDevice } from "../../distribute/parallel/multi_device.ts";
import { MultiWorker } from "../../distribute/parallel/multi_worker.ts";
import { hasVariables } from "../../variable/stateful.ts";
import { Variable } from "../../variable/variable.ts";
import { Optimizer } from "../optimizers/optimizer.ts";
import { Batches } from "./batches.ts";
import { DeviceTrainer } from "./device_trainer.ts";
import { EpochLog } from "./epoch_log.ts";
import { Evaluation } from "./evaluate.ts";
import { Means } from "./means.ts";
import { Progress } from "./progress.ts";
import { resume } from "./resume.ts";
import type { Learner } from "./step.ts";
import { TASK_OPTIONS, Task } from "./task.ts";
import { Trainer } from "./trainer.ts";
import type { Epoch, FitOptions, Predictor } from "./types.ts";
import { WorkerTrainer } from "./worker_trainer.ts";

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
  "strategy",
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
  ...extra: []
): Promise<Epoch<Metric>[]> {
  refuseStray("fit a model", [model, dataset, options], extra);
  checkOptions(ATTEMPT, options, [...OPTIONS, ...TASK_OPTIONS]);
  const { epochs = 1, stepsPerEpoch: steps, checkpoint, onEpoch, fastForward = true, verbose } = options;
  checkInteger(ATTEMPT, "epochs", epochs);
  if (steps !== undefined) checkInteger(ATTEMPT, "stepsPerEpoch", steps, [1]);
  checkChoice(ATTEMPT, "fastForward", fastForward, [true, false]);
  if (verbose !== undefined) checkChoice(ATTEMPT, "verbose", verbose, [true, false]);
  if (onEpoch !== undefined && typeof onEpoch !== "function")
    throw invalid(`Cannot ${ATTEMPT}: onEpoch must be a function, not ${show(onEpoch)}`);

  const task = new Task(ATTEMPT, model, options);
  using trainer = trainerFor(task, learnerOf(model, options), options.strategy);
  await using batches = new Batches(dataset, task, { steps, ifEndless: "Give stepsPerEpoch" });
  await using validation =
    options.validation === undefined
      ? null
      : new Evaluation(task, options.validation, "the validation dataset");
  task.signal?.throwIfAborted();
  using log = options.logDir === undefined || !trainer.isChief ? null : new EpochLog(options.logDir);
  using progress = (verbose ?? trainer.isChief) ? new Progress(epochs) : null;

  const finished = checkpoint === undefined ? 0 : resume(checkpoint);
  trainer.begin(finished);
  if (finished > 0) progress?.say(`Resuming after epoch ${finished}`);
  if (fastForward && finished < epochs) await batches.skip(finished);

  const history: Epoch<Metric>[] = [];
  for (let epoch = finished + 1; epoch <= epochs; epoch++) {
    const start = performance.now();
    const means = new Means(task.names);
    await trainer.epoch(batches, (scores, examples) => {
      if (!Number.isFinite(scores[0]))
        throw diverged(scores[0]!, `step ${means.batches + 1} of epoch ${epoch}`);
      means.add(scores, examples);
      progress?.step(epoch, means, batches.length);
    });
    const validated = await validation?.run();
    validated?.pool((numbers) => trainer.total(numbers));
    const checked = validated && { validation: validated.scores };
    const seconds = (performance.now() - start) / 1000;
    const result = { epoch, ...means.scores, ...checked, seconds } as Epoch<Metric>;
    history.push(result);
    log?.write(result);
    if (trainer.isChief) checkpoint?.save(epoch);
    progress?.epoch(result);
    const stops = (await onEpoch?.(result)) === "stop";
    // Workers stop together, and none goes on before the checkpoint is written.
    if (trainer.total([Number(stops)])[0]! > 0) break;
  }
  return history;
}

function trainerFor(task: Task, learner: Learner, strategy: unknown): Trainer {
  if (strategy === undefined) return new Trainer(task, learner);
  if (strategy instanceof MultiDevice) return new DeviceTrainer(task, learner, strategy);
  if (strategy instanceof MultiWorker) return new WorkerTrainer(task, learner, strategy);
  throw invalid(
    `Cannot ${ATTEMPT}: strategy must be a tf.MultiDevice or a tf.MultiWorker, not ${show(strategy)}`,
  );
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
  const own = () => (hasVariables(model) ? [...model.namedVariables().values()] : []);
  const state = () => [...new Set([...own(), ...(variables ?? [])])];
  if (variables === undefined) {
    if (hasVariables(model)) return { optimizer, state, variables: () => trainable(own()) };
    throw invalid(
      `Cannot ${ATTEMPT}: it is not a Module, so its variables are not known. Give them as variables`,
    );
  }
  if (!Array.isArray(variables) || !variables.every((variable) => variable instanceof Variable))
    throw invalid(`Cannot ${ATTEMPT}: variables must be an array of Variables, not ${show(variables)}`);
  return { optimizer, state, variables: () => trainable(variables) };
}

function diverged(loss: number, when: string): TensorFlowError {
  return new TensorFlowError(
    "INVALID_ARGUMENT",
    `Cannot ${ATTEMPT}: the loss is ${Number.isNaN(loss) ? "NaN" : "infinite"} at ${when}, whose update was not applied. ` +
      "Check the data for NaN, lower the learning rate, or clip the gradients",
  );
}
