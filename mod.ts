/**
 * All of TensorFlow for Bun and Deno. Importing this opens nothing: libtensorflow is loaded by the first
 * call that needs it.
 *
 * @example
 * ```ts
 * using x = tf.tensor([[1, 2], [3, 4]]);
 * console.log(tf.ops.MatMul(x, x));
 * ```
 *
 * @module
 */
export { type ErrorCode, TensorFlowError } from "./ffi/error.ts";
export type { DType } from "./meta/dtypes.ts";
export type { ArgDef, AttrDef, OpDef } from "./meta/op_def.ts";
export type { Ops } from "./meta/ops.d.ts";
export { opDef, opNames } from "./meta/registry.ts";
export * from "./src/context/mod.ts";
export * from "./src/deferred/features.js";
export * from "./src/ops/mod.ts";
export * from "./src/tensor/mod.ts";
