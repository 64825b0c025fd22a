import type { DType, Tensor } from "../types.ts";

/** `x` in a dtype. Unlike a cast, it costs no op where `x` has it already. */
export const inDType = (x: Tensor, dtype: DType): Tensor => (x.dtype === dtype ? x : x.cast(dtype));

/** 16-bit floats as float32: sums and logarithms lose too much in them. */
export const widened = (x: Tensor): Tensor =>
  x.dtype === "float16" || x.dtype === "bfloat16" ? x.cast("float32") : x;
