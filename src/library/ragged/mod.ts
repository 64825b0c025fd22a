export { booleanMask } from "./boolean_mask.ts";
export { constant, type RaggedConstantOptions } from "./constant.ts";
export * from "./ranges.ts";
export { concat, stack } from "./stack.ts";
