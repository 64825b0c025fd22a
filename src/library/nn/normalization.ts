/** Means, variances, and scaling by them. */
import { raw } from "../../ops/raw.ts";
import { define, defineDirect } from "../define.ts";
import { integersOf, tensorOf, tensorsOf } from "../operands.ts";
import type { DType, Input, Results, Size, Sizes, Tensor } from "../types.ts";
import { inDType, widened } from "./precision.ts";

/** The mean and the variance along some axes. */
export const moments: <D extends DType = "float32">(
  x: Input<D>,
  axes: Size | Sizes | null,
  options?: { keepdims?: boolean | null },
) => Results<[mean: Tensor<D>, variance: Tensor<D>]> = define<typeof moments>(
  "nn.moments",
  ["keepdims"],
  (input, axes, { keepdims } = {}) => {
    const given = tensorOf(input);
    const x = widened(given);
    const along = axes === null ? null : (integersOf(axes) as Tensor<"int32">);
    const mean = x.mean(along, { keepDims: true });
    // The variance's slope with respect to the mean is zero.
    const variance = raw
      .SquaredDifference(x, raw.StopGradient(mean))
      .mean(along, { keepDims: keepdims ?? false });
    return [keepdims ? mean : mean.sum(along), variance].map((moment) => inDType(moment, given.dtype));
  },
);

/** `scale * (x - mean) / sqrt(variance + varianceEpsilon) + offset`. The scale and the offset may be null. */
export const batchNormalization: <D extends DType = "float32">(
  x: Input<D>,
  mean: Input,
  variance: Input,
  offset: Input | null,
  scale: Input | null,
  varianceEpsilon: Input,
) => Tensor<D> = define("nn.batchNormalization", (input, mean, variance, offset, scale, epsilon) => {
  // The statistics may be wider than the input, as in mixed precision.
  const [center, spread, shift, gain, given] = tensorsOf([mean, variance, offset ?? 0, scale ?? 1, input]);
  const factor = raw.AddV2(spread, epsilon).rsqrt().mul(gain);
  return given.mul(inDType(factor, given.dtype)).add(inDType(shift.sub(center.mul(factor)), given.dtype));
});

/** Options of `localResponseNormalization`. */
export interface LocalResponseOptions {
  /** How many channels on each side are summed. By default 5. */
  depthRadius?: number;
  /** By default 1. */
  bias?: number;
  /** By default 1. */
  alpha?: number;
  /** By default 0.5. */
  beta?: number;
}

/** Divides each element by `(bias + alpha * sum) ** beta`, where `sum` is of the squares in nearby channels. */
export const localResponseNormalization: <D extends DType = "float32">(
  input: Input<D>,
  options?: LocalResponseOptions,
) => Tensor<D> = defineDirect<typeof localResponseNormalization>(
  "nn.localResponseNormalization",
  ["depthRadius", "bias", "alpha", "beta"],
  (input, { depthRadius, bias, alpha, beta } = {}) =>
    raw.LRN(input, { depth_radius: depthRadius, bias, alpha, beta }),
);
