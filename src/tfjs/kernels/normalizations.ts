import type * as js from "@tensorflow/tfjs-core";
import { raw } from "../../ops/raw.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { float, type Inputs, type Kernels, WORTH_FUSING } from "./kernel.ts";

function batchNorm(inputs: Inputs, { varianceEpsilon: epsilon = 0.001 }: js.FusedBatchNormAttrs): Tensor {
  const [x, mean, variance] = [float(inputs.x), float(inputs.mean), float(inputs.variance)];
  const [scale, offset] = [inputs.scale && float(inputs.scale), inputs.offset && float(inputs.offset)];
  const channels = x.shape.at(-1)!;
  const isPerChannel = (each?: Tensor) => !each || (each.size === channels && each.shape.at(-1) === channels);
  if (x.shape.length === 4 && x.size >= WORTH_FUSING && [mean, variance, scale, offset].every(isPerChannel)) {
    const vectors = [scale ?? raw.OnesLike(mean), offset ?? raw.ZerosLike(mean), mean, variance].map(
      (each) => (each.shape.length === 1 ? each : raw.Reshape(each, [channels])),
    );
    return raw.FusedBatchNormV3(x, ...vectors, { epsilon, is_training: false })[0];
  }
  const inverse = raw.Rsqrt(raw.AddV2(variance, epsilon));
  const factor = scale ? raw.Mul(inverse, scale) : inverse;
  return raw.AddV2(raw.Mul(x, factor), raw.Sub(offset ?? 0, raw.Mul(mean, factor)));
}

const lrnAttrs = ({ depthRadius, bias, alpha, beta }: js.LRNAttrs) => ({
  depth_radius: depthRadius,
  bias,
  alpha,
  beta,
});

export const NORMALIZATIONS: Kernels = {
  FusedBatchNorm: batchNorm,
  LRN: ({ x }, attrs: js.LRNAttrs) => raw.LRN(float(x), lrnAttrs(attrs)),
  LRNGrad: ({ x, y, dy }, attrs: js.LRNAttrs) => raw.LRNGrad(dy, x, y, lrnAttrs(attrs)),
};
