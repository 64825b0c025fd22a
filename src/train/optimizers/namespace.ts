/** Optimizers with Keras's defaults and formulas, on TensorFlow's fused kernels. */
export { Adagrad, type AdagradOptions } from "./adagrad.ts";
export { Adam, type AdamOptions, AdamW, type AdamWOptions } from "./adam.ts";
export { Optimizer, type OptimizerOptions } from "./optimizer.ts";
export { RMSProp, type RMSPropOptions } from "./rms_prop.ts";
export * as schedules from "./schedules.ts";
export { SGD, type SGDOptions } from "./sgd.ts";
