/**
 * All of TensorFlow for Bun, Deno and Node. Importing this opens nothing: libtensorflow is loaded by the
 * first call that needs it.
 *
 * @example
 * ```ts
 * using x = tf.tensor([[1, 2], [3, 4]]);
 * console.log(x.matMul(x));
 * ```
 *
 * @module
 */
export { type ErrorCode, TensorFlowError } from "./ffi/error.ts";
export type { DType } from "./meta/dtypes.ts";
export type { ArgDef, AttrDef, OpDef } from "./meta/op_def.ts";
export type { Ops } from "./meta/ops.d.ts";
export { opDef, opNames } from "./meta/registry.ts";
export * from "./src/autodiff/mod.ts";
export * from "./src/context/mod.ts";
export * from "./src/data/mod.ts";
export * from "./src/diagnostics/mod.ts";
export * from "./src/distribute/mod.ts";
export * from "./src/function/mod.ts";
export * from "./src/graph/mod.ts";
export * from "./src/io/mod.ts";
export * from "./src/library/mod.ts";
export * from "./src/model/mod.ts";
export * from "./src/nn/mod.ts";
export * from "./src/ops/mod.ts";
export * from "./src/serve/mod.ts";
export * from "./src/tensor/mod.ts";
export * from "./src/train/mod.ts";
export * from "./src/variable/mod.ts";
