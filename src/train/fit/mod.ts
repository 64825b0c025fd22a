export type { EarlyStoppingOptions } from "./early_stopping.ts";
export { evaluate } from "./evaluate.ts";
export { fit } from "./fit.ts";
export type { PlateauOptions } from "./plateau.ts";
export { predict } from "./predict.ts";
export type {
  BatchScores,
  Epoch,
  EvaluateOptions,
  FitOptions,
  LabelledData,
  Measure,
  PredictOptions,
  Predictor,
  Scores,
} from "./types.ts";
