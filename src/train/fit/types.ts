import type { Dataset } from "../../data/mod.ts";
import type { MultiDevice, MultiWorker } from "../../distribute/parallel/mod.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import type { Variable } from "../../variable/variable.ts";
import type { Checkpoint } from "../checkpoint/checkpoint.ts";
import type { Optimizer } from "../optimizers/optimizer.ts";

/** What predicts a `P` from an `X`: a Module with a `forward` method, or a function. */
export type Predictor<X = Tensor, P = Tensor> =
  { forward(x: X, options: { training: boolean }): P } | ((x: X, options: { training: boolean }) => P);

/** A loss or a metric. It gives the batch's mean, or values that are then averaged. */
export type Measure<Y = Tensor, P = Tensor> = (labels: Y, predictions: P) => Tensor;

/** The loss and each metric, as means over the examples. */
export type Scores<Metric extends string = never> = { loss: number } & Record<Metric, number>;

/** The scores of one epoch of training. */
export type Epoch<Metric extends string = never> = Scores<Metric> & {
  /** From 1. */
  epoch: number;
  seconds: number;
  /** The scores on the validation data, if there is any. */
  validation?: Scores<Metric>;
};

/** The options of `evaluate`. */
export interface EvaluateOptions<Y = Tensor, P = Tensor, Metric extends string = never> {
  loss: Measure<Y, P>;
  /** By the names to report them under, such as `{ accuracy: tf.nn.accuracy }`. */
  metrics?: Record<Metric, Measure<Y, P>>;
  /** Stops between two batches. The promise is then rejected with the signal's reason. */
  signal?: AbortSignal;
  /** Compiles the step with XLA. */
  xla?: boolean;
}

/** The options of `fit`. */
export interface FitOptions<X = Tensor, Y = Tensor, P = Tensor, Metric extends string = never>
  extends EvaluateOptions<Y, P, Metric> {
  optimizer: Optimizer;
  /** What to train: by default the model's variables. Those that are not trainable are left alone. */
  variables?: readonly Variable[];
  /** How many in all, those of a checkpoint included. 1 by default. */
  epochs?: number;
  /** Makes an epoch this many batches. The dataset then runs on across epochs, and starts again at its end. */
  stepsPerEpoch?: number;
  /** Evaluated after each epoch. */
  validation?: Dataset<readonly [X, Y]>;
  /** A folder for TensorBoard, to hold the runs `train` and `validation`. */
  logDir?: string | URL;
  /** Saved after each epoch, under the epoch's number. Training resumes from its latest save. */
  checkpoint?: Checkpoint;
  /** Whether resuming reads past the batches of the finished epochs, to keep the order of the data. True by default. */
  fastForward?: boolean;
  /** Called, and awaited, after each epoch. Returning `"stop"` ends the training. */
  onEpoch?: (epoch: Epoch<Metric>) => unknown;
  /** Trains on several devices, or in several processes. */
  strategy?: MultiDevice | MultiWorker;
  /** Whether to show progress on stdout. True by default, and of several workers, for the first. */
  verbose?: boolean;
}
