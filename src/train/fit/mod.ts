export { evaluate } from "./evaluate.ts";
export { fit } from "./fit.ts";
export type { Epoch, EvaluateOptions, FitOptions, Measure, Predictor, Scores } from "./types.ts";
