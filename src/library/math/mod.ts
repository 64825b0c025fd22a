/** The members of `tf.math`. */
export * from "./binary.ts";
export * from "./complex.ts";
export * from "./counting.ts";
export * from "./ranking.ts";
export * from "./reductions.ts";
export * from "./scans.ts";
export * from "./segments.ts";
export * from "./unary.ts";
