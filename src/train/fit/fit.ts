import { show } from "../../../meta/show.ts";
import { checkChoice, checkInteger, checkOptions, refuseStray } from "../../base/options.ts";
import { checkNumber } from "../../base/ranges.ts";
import { Dataset } from "../../data/dataset.ts";
import { MultiDevice } from "../../distribute/parallel/multi_device.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { Batches } from "./batches.ts";
import { DeviceTrainer } from "./device_trainer.ts";
import { EarlyStopping } from "./early_stopping.ts";
import { EpochLog } from "./epoch_log.ts";
import { runEpochs } from "./epochs.ts";
import { EVALUATE_OPTIONS, Evaluation } from "./evaluate.ts";
import { Examples } from "./examples.ts";
import { Learner } from "./learner.ts";
import { Plateau } from "./plateau.ts";
import { Progress } from "./progress.ts";
import { Scorer } from "./scorer.ts";
import { labelledSource, refuseUnpaired, type Source } from "./source.ts";
import type { Training } from "./step.ts";
import { checkStrategy } from "./strategy.ts";
import { Task } from "./task.ts";
import { Trainer } from "./trainer.ts";
import type { AnyFitOptions, Epoch, FitOptions, LabelledData, Predictor } from "./types.ts";
import { WorkerTrainer } from "./worker_trainer.ts";

const ATTEMPT = "fit a model";
const OPTIONS = [
  ...["optimizer", "variables", "epochs", "stepsPerEpoch", "shuffle", "seed", "classWeight"],
  ...["validation", "validationSplit", "earlyStopping", "reduceLROnPlateau", "onBatch", "onEpoch"],
  ...["logDir", "checkpoint", "fastForward", "verbose"],
  ...EVALUATE_OPTIONS,
];

/**
 * Trains a model, and gives the scores of each epoch that it ran. The data is `[x, y]` or `[x, y, weight]`, as
 * tensors or arrays, or a dataset of such batches.
 *
 * @example
 * ```ts
 * using model = new tf.nn.Dense(1);
 * using optimizer = new tf.optimizers.SGD({ learningRate: 0.1 });
 * const [x, y] = [[[0], [1], [2]], [1, 3, 5]];
 * const history = await tf.fit(model, [x, y], { optimizer, loss: tf.losses.meanSquaredError, epochs: 5 });
 * console.log(history.at(-1)?.loss);
 * ```
 */
export async function fit<X = Tensor, Y = Tensor, P = Tensor, Metric extends string = never>(
  model: Predictor<X, P>,
  data: LabelledData<X, Y>,
  options: FitOptions<X, Y, P, Metric>,
  ...extra: []
): Promise<Epoch<Metric>[]> {
  refuseUnpaired(ATTEMPT, options, extra);
  refuseStray(ATTEMPT, [model, data, options], extra);
  checkOptions(ATTEMPT, options, OPTIONS);
  const given = options as unknown as AnyFitOptions;
  const { epochs = 1, stepsPerEpoch: steps, earlyStopping, reduceLROnPlateau, logDir, verbose } = given;
  const task = new Task(ATTEMPT, model, given);
  checkPlainOptions(task, given);

  const scorer = new Scorer(task, given);
  using learner = new Learner(task, given);
  using trainer = trainerFor({ task, scorer, learner }, given.strategy);
  using source = trainingSource(task, data, given);
  using heldOut = validationSource(task, source, given);
  await using batches = new Batches(task, source, { steps, ifEndless: "Give stepsPerEpoch" });
  await using validation = heldOut && new Evaluation(task, scorer, heldOut);
  const scores = { scorer, isValidated: validation !== undefined };
  using stopping = earlyStopping === undefined ? undefined : new EarlyStopping(task, scores, earlyStopping);
  const plateau =
    reduceLROnPlateau === undefined ? undefined : new Plateau(learner.optimizer, scores, reduceLROnPlateau);
  task.signal?.throwIfAborted();
  using log = logDir === undefined || !trainer.isChief ? undefined : new EpochLog(logDir);
  using progress = (verbose ?? trainer.isChief) ? new Progress(epochs) : undefined;

  const run = {
    task,
    scorer,
    learner,
    trainer,
    source,
    batches,
    validation,
    stopping,
    plateau,
    log,
    progress,
  };
  return (await runEpochs(run, given)) as Epoch<Metric>[];
}

function checkPlainOptions(task: Task, options: AnyFitOptions): void {
  const { epochs = 1, stepsPerEpoch = 1, validationSplit = 0 } = options;
  checkInteger(ATTEMPT, "epochs", epochs);
  checkInteger(ATTEMPT, "stepsPerEpoch", stepsPerEpoch, [1]);
  checkNumber(ATTEMPT, "validationSplit", validationSplit, "from 0 to below 1");
  if (validationSplit > 0 && options.validation !== undefined)
    throw task.error("both validation and validationSplit are given. Choose one");
  for (const name of ["fastForward", "verbose"] as const)
    if (options[name] !== undefined) checkChoice(ATTEMPT, name, options[name], [true, false]);
  for (const name of ["onBatch", "onEpoch"] as const)
    if (options[name] !== undefined && typeof options[name] !== "function")
      throw task.error(`${name} must be a function, not ${show(options[name])}`);
}

function trainingSource(task: Task, data: unknown, options: AnyFitOptions): Source {
  if (!(data instanceof Dataset))
    return labelledSource(task, data, { ...options, shuffle: options.shuffle ?? true });
  // Beside a dataset, the batch size is that of validation tensors.
  const { batchSize: _, ...others } = options;
  return labelledSource(task, data, Array.isArray(options.validation) ? others : options);
}

function validationSource(task: Task, source: Source, options: AnyFitOptions): Source | undefined {
  const { validation, validationSplit, batchSize, loss } = options;
  if (validationSplit && source instanceof Examples)
    return source.holdOut(validationSplit, "the validation data");
  if (validation === undefined) return undefined;
  const isBatched = validation instanceof Dataset || batchSize === undefined;
  return labelledSource(task, validation, isBatched ? { loss } : { loss, batchSize }, "validation ");
}

function trainerFor(training: Training, given: unknown): Trainer {
  const strategy = checkStrategy(training.task, given);
  if (strategy === undefined) return new Trainer(training);
  return strategy instanceof MultiDevice
    ? new DeviceTrainer(training, strategy)
    : new WorkerTrainer(training, strategy);
}
