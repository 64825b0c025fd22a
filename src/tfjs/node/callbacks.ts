/** What `LayersModel.fit` reports: to the terminal, and to TensorBoard. */
import { join } from "node:path";
import type * as js from "@tensorflow/tfjs";
import { checkChoice, checkInteger, checkOptions } from "../../base/options.ts";
import { Progress } from "../../train/fit/progress.ts";
import type { Epoch, Scores } from "../../train/fit/types.ts";
import { summaryFileWriter } from "./summaries.ts";

/** The options of `tf.node.tensorBoard`. */
export interface TensorBoardOptions {
  /** With "batch", each batch is logged as well as each epoch. */
  updateFreq?: "batch" | "epoch";
  /** Logs the weights' histograms every so many epochs. By default never. */
  histogramFreq?: number;
}

const VALIDATION = "val_";

function scoresIn(logs: js.Logs = {}): Record<"train" | "val", js.Logs> {
  const { batch: _batch, size: _size, ...scores } = logs;
  const parts = { train: {} as js.Logs, val: {} as js.Logs };
  for (const [name, score] of Object.entries(scores)) {
    if (name.startsWith(VALIDATION)) parts.val[name.slice(VALIDATION.length)] = score;
    else parts.train[name] = score;
  }
  return parts;
}

/** The class of a callback that shows the same lines as this package's own `fit`. */
export function progressCallback(tf: typeof js): new () => js.CustomCallback {
  return class extends tf.CustomCallback {
    constructor() {
      let progress: Progress;
      let epoch = 0;
      let start = 0;
      super({
        onTrainBegin: () => {
          progress = new Progress(this.params.epochs as number);
        },
        onEpochBegin: (index) => {
          [epoch, start] = [index + 1, performance.now()];
        },
        onBatchEnd: (index, logs) => {
          const { steps, samples, batchSize } = this.params as Record<string, number | null>;
          const count = steps ?? (samples && batchSize ? Math.ceil(samples / batchSize) : null);
          progress.step(epoch, { batches: index + 1, scores: scoresIn(logs).train as Scores }, count);
        },
        onEpochEnd: (_, logs) => {
          const { train, val } = scoresIn(logs);
          const validation = Object.keys(val).length > 0 ? val : undefined;
          progress.epoch({
            ...train,
            epoch,
            seconds: (performance.now() - start) / 1000,
            validation,
          } as Epoch);
        },
        onTrainEnd: () => progress[Symbol.dispose](),
      });
    }
  };
}

export function tensorBoardCallback(
  tf: typeof js,
  logdir: string,
  options: TensorBoardOptions,
): js.CustomCallback {
  const attempt = "run tf.node.tensorBoard";
  checkOptions(attempt, options, ["updateFreq", "histogramFreq"]);
  const updateFreq = checkChoice(attempt, "updateFreq", options.updateFreq ?? "epoch", ["batch", "epoch"]);
  const every = checkInteger(attempt, "histogramFreq", options.histogramFreq ?? 0, [
    0,
    Number.MAX_SAFE_INTEGER,
  ]);
  const writer = (run: string) => summaryFileWriter(join(logdir, run));
  const log = (prefix: string, logs: js.Logs | undefined, step: number) => {
    for (const [run, scores] of Object.entries(scoresIn(logs)))
      for (const [name, score] of Object.entries(scores)) writer(run).scalar(prefix + name, score, step);
  };
  let weights: readonly js.LayerVariable[] = [];
  let batches = 0;
  const callback = new tf.CustomCallback({
    onBatchEnd: updateFreq === "batch" ? (_, logs) => log("batch_", logs, ++batches) : undefined,
    onEpochEnd(epoch, logs) {
      log("epoch_", logs, epoch + 1);
      if (every === 0 || epoch % every !== 0) return;
      for (const weight of weights) writer("train").histogram(weight.name, weight.read(), epoch);
    },
  });
  callback.setModel = (model) => {
    weights = model.weights;
  };
  return callback;
}
