/** The exports that are loaded on first use. `npm run generate` writes their stand-ins to `features.js`. */
export * from "../autodiff/mod.ts";
export * from "../data/mod.ts";
export * from "../function/mod.ts";
export * from "../graph/mod.ts";
export * from "../graph/session/mod.ts";
export * from "../io/checkpoint/mod.ts";
export * from "../io/events/mod.ts";
export * from "../io/file_system/mod.ts";
export * from "../io/npy/mod.ts";
export * from "../io/records/mod.ts";
export * from "../model/export/mod.ts";
export * from "../model/mod.ts";
export * from "../nn/mod.ts";
export * from "../train/checkpoint/mod.ts";
export * from "../train/fit/mod.ts";
export * from "../train/optimizers/mod.ts";
export * from "../variable/mod.ts";
