export * from "./checkpoint/mod.ts";
export * from "./fit/mod.ts";
export * from "./optimizers/mod.ts";
