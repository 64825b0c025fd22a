/** The members of `tf.nn`. */
export * from "../library/nn/mod.ts";
export * from "./activations.ts";
export * from "./attention/mod.ts";
export * from "./base/mod.ts";
export * as constraints from "./constraints.ts";
export * from "./core/mod.ts";
export * from "./image/mod.ts";
export type { Initializer, InitializerOptions } from "./initializers.ts";
export * as initializers from "./initializers.ts";
export { accuracy } from "./losses/accuracy.ts";
export * as losses from "./losses/aliases.ts";
export { Module } from "./module.ts";
export * from "./normalization/mod.ts";
export * from "./recurrent/mod.ts";
export * as regularizers from "./regularizers.ts";
export * from "./spatial/mod.ts";
export * from "./text/mod.ts";
