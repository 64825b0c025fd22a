import { inDType, widened } from "../../library/nn/precision.ts";
import type { Tensor } from "../../tensor/tensor.ts";

/** `x` over its length along some axes, or over `least` where that is more. Call it inside a `tidy`. */
export function unitLength(x: Tensor, axes: readonly number[], least = 1e-7): Tensor {
  const wide = widened(x);
  const squares = wide.square().sum(axes, { keepDims: true });
  return inDType(wide.mul(squares.maximum(least ** 2).rsqrt()), x.dtype);
}
