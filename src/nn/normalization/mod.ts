export * from "./batch_norm.ts";
export * from "./group_norm.ts";
export * from "./layer_norm.ts";
export * from "./standardize.ts";
export * from "./vector_norms.ts";
