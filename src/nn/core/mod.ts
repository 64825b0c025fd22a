export * from "./activation_layers.ts";
export * from "./dot.ts";
export * from "./einsum_dense.ts";
export { Add, Average, Concatenate, Maximum, Minimum, Multiply, Subtract } from "./merges.ts";
export * from "./noise.ts";
export * from "./reshaping.ts";
