/** The dtypes in which a layer keeps its weights and computes. */
import { checkChoice } from "../../base/options.ts";
import type { Tensor } from "../../tensor/tensor.ts";

export type Float = "float32" | "float64" | "float16" | "bfloat16";

/** The type of an output in another float dtype. One that is not a tensor of floats stays as it is. */
export type InDType<Out, D extends Float> = Out extends Tensor<"float32"> ? Tensor<D> : Out;

/** An untyped input shows the checker no dtype. */
export type Stated<D extends Float> = [D] extends [never] ? "float32" : D;

/** The dtype of a layer's weights and arithmetic. A mixed one computes in 16 bits, and keeps float32 weights. */
export type LayerDType = Float | "mixed_float16" | "mixed_bfloat16";

export interface Precision {
  readonly weights: Float;
  readonly compute: Float;
}

const PRECISIONS: Record<LayerDType, Precision> = {
  float32: { weights: "float32", compute: "float32" },
  float64: { weights: "float64", compute: "float64" },
  float16: { weights: "float16", compute: "float16" },
  bfloat16: { weights: "bfloat16", compute: "bfloat16" },
  mixed_float16: { weights: "float32", compute: "float16" },
  mixed_bfloat16: { weights: "float32", compute: "bfloat16" },
};

export function precisionOf(attempt: string, dtype: unknown = "float32"): Precision {
  return PRECISIONS[checkChoice(attempt, "dtype", dtype, Object.keys(PRECISIONS)) as LayerDType];
}
