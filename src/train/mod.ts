export * as losses from "../nn/losses/mod.ts";
export * as metrics from "../nn/metrics/mod.ts";
export * from "./checkpoint/mod.ts";
export * from "./fit/mod.ts";
export * from "./optimizers/mod.ts";
