import type { Dataset } from "../../data/mod.ts";
import type { MultiDevice, MultiWorker } from "../../distribute/parallel/mod.ts";
import type { Metric as StatefulMetric } from "../../nn/metrics/metric.ts";
import type { Input } from "../../ops/types.ts";
import type { Composite } from "../../tensor/composite.ts";
import type { Structure } from "../../tensor/structure.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import type { Variable } from "../../variable/variable.ts";
import type { Checkpoint } from "../checkpoint/checkpoint.ts";
import type { Optimizer } from "../optimizers/optimizer.ts";
import type { EarlyStoppingOptions } from "./early_stopping.ts";
import type { PlateauOptions } from "./plateau.ts";

/** What predicts a `P` from an `X`: a Module with a `forward` method, or a function. */
export type Predictor<X = Tensor, P = Tensor> =
  { forward(x: X, options: { training: boolean }): P } | ((x: X, options: { training: boolean }) => P);

/** A loss or a metric. It gives the batch's mean, or values that are then averaged. */
export type Measure<Y = Tensor, P = Tensor> = (labels: Y, predictions: P) => Tensor;

/** Tensors or JS values with a row for each example, in any nesting of arrays and objects. */
export type Rows = Structure<Input | Composite>;

/** What is fitted or evaluated: a dataset of batches, or all the examples at once. */
export type LabelledData<X = Tensor, Y = Tensor> =
  | Dataset<readonly [x: X, y: Y, weight?: Tensor | ByOutput<Tensor>]>
  | readonly [x: Rows, y: Rows, weight?: Rows];

/** One for each output of a model, under its key or at its index. */
export type ByOutput<T> = readonly (T | null)[] | { readonly [output: string]: T | null };

/** A function, one of `tf.metrics`, or either for one of several outputs. */
export type MetricEntry<Y = Tensor, P = Tensor> =
  Measure<Y, P> | StatefulMetric | { output: string | number; metric: Measure | StatefulMetric };

/** The loss and each metric. A loss for each output adds `<output>_loss`. */
export type Scores<Metric extends string = never> = {
  loss: number;
  [output: `${string}_loss`]: number;
} & Record<Metric, number>;

/** The scores of one epoch of training. */
export type Epoch<Metric extends string = never> = Scores<Metric> & {
  /** From 1. */
  epoch: number;
  seconds: number;
  /** The scores on the validation data, if there is any. */
  validation?: Scores<Metric>;
  /** Keras's name for `validation.loss`, which would else pass for the loss of an output. */
  val_loss?: undefined;
  /** With `reduceLROnPlateau`, the rate at which it ran. */
  learningRate?: number;
};

/** The scores of one batch of training, from before its update. `epoch` and `batch` count from 1. */
export type BatchScores<Metric extends string = never> = Scores<Metric> & { epoch: number; batch: number };

/** The options of `predict`. */
export interface PredictOptions {
  /** For tensors and arrays, the examples in a batch. 32 by default. */
  batchSize?: number;
  /** Stops between two batches. The promise is then rejected with the signal's reason. */
  signal?: AbortSignal;
  /** Compiles the step with XLA. */
  xla?: boolean;
}

/** The options of `evaluate`. */
export interface EvaluateOptions<Y = Tensor, P = Tensor, Metric extends string = never>
  extends PredictOptions {
  loss: Measure<Y, P> | ByOutput<Measure>;
  /** What each output's loss is multiplied by. 1 by default. */
  lossWeights?: ByOutput<number>;
  /** By the names to report them under, such as `{ auc: new tf.metrics.AUC() }`. */
  metrics?: { [Name in Metric]?: MetricEntry<Y, P> };
  /** As `metrics`, but with the weights that the loss has. */
  weightedMetrics?: { [Name in Metric]?: MetricEntry<Y, P> };
  /** For tensors and arrays, the same as the third of `[x, y, weight]`. */
  sampleWeight?: Rows;
  /** Trains on several devices, or in several processes. Scores are then over the examples of all. */
  strategy?: MultiDevice | MultiWorker;
}

/** The options of `fit`. */
export interface FitOptions<X = Tensor, Y = Tensor, P = Tensor, Metric extends string = never>
  extends EvaluateOptions<Y, P, Metric> {
  optimizer: Optimizer;
  /** What to train: by default the model's variables. Those that are not trainable are left alone. */
  variables?: readonly Variable[];
  /** How many in all, those of a checkpoint included. 1 by default. */
  epochs?: number;
  /** Makes an epoch this many batches. The data then runs on across epochs, and starts again at its end. */
  stepsPerEpoch?: number;
  /** For tensors and arrays, whether each pass has a new order. True by default. */
  shuffle?: boolean;
  /** The seed of that order. By default it follows `setRandomSeed`. */
  seed?: number;
  /** The weight of each class's examples in training, such as `{ 1: 5 }`. A class that is left out has 1. */
  classWeight?: readonly number[] | { readonly [label: number]: number };
  /** Evaluated after each epoch. */
  validation?: LabelledData<X, Y>;
  /** For tensors and arrays, the share at their end to validate on, and not to train on. */
  validationSplit?: number;
  /** Ends the training when a score no longer improves. */
  earlyStopping?: EarlyStoppingOptions;
  /** Lowers the learning rate when a score no longer improves. */
  reduceLROnPlateau?: PlateauOptions;
  /** A folder for TensorBoard, to hold the runs `train` and `validation`. */
  logDir?: string | URL;
  /** Saved after each epoch, under the epoch's number. Training resumes from its latest save. */
  checkpoint?: Checkpoint;
  /** Whether resuming reads past a dataset's batches of the finished epochs, to keep their order. True by default. */
  fastForward?: boolean;
  /** Called, and awaited, after each batch. Returning `"stop"` ends the training. */
  onBatch?: (batch: BatchScores<Metric>) => unknown;
  /** Called, and awaited, after each epoch. Returning `"stop"` ends the training. */
  onEpoch?: (epoch: Epoch<Metric>) => unknown;
  /** Whether to show progress on stdout. True by default, and of several workers, for the first. */
  verbose?: boolean;
}

/** The options of any model's `fit`, as the code behind it reads them. */
export type AnyFitOptions = FitOptions<never, never, never, string>;
