/** The members of `tf.metrics`, with Keras's formulas and defaults. */

export type { WeightOptions } from "../losses/weighting.ts";
export {
  Accuracy,
  BinaryAccuracy,
  CategoricalAccuracy,
  SparseCategoricalAccuracy,
  SparseTopKCategoricalAccuracy,
  TopKCategoricalAccuracy,
} from "./accuracy.ts";
export { AUC, type AUCOptions } from "./auc.ts";
export { F1Score, type F1ScoreOptions, FBetaScore } from "./f_score.ts";
export {
  BinaryIoU,
  IoU,
  type IoUOptions,
  MeanIoU,
  type MeanIoUOptions,
  OneHotIoU,
  OneHotMeanIoU,
} from "./iou.ts";
export * from "./mean_losses.ts";
export { Mean, MeanMetricWrapper, Sum } from "./means.ts";
export { Metric, type MetricOptions } from "./metric.ts";
export { R2Score, type R2ScoreOptions } from "./r2_score.ts";
export {
  FalseNegatives,
  FalsePositives,
  Precision,
  PrecisionAtRecall,
  Recall,
  RecallAtPrecision,
  SensitivityAtSpecificity,
  SpecificityAtSensitivity,
  TrueNegatives,
  TruePositives,
} from "./rates.ts";
