/** Products, normalisations, and the kernels that end in a bias and an activation. */
import type * as js from "@tensorflow/tfjs-core";
import { cannot } from "../../../ffi/error.ts";
import { castTo } from "../../ops/cast.ts";
import { raw } from "../../ops/raw.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { conv2d, convolve, depthwise } from "./convolutions.ts";
import { prelu } from "./elementwise.ts";
import { float, type Inputs, type Kernels, numeric } from "./kernel.ts";

type Ending = Pick<js.FusedConv2DAttrs, "activation" | "leakyreluAlpha"> & { dataFormat?: string };

function matMul(a: Tensor, b: Tensor, { transposeA, transposeB }: js.BatchMatMulAttrs): Tensor {
  const [x, y] = a.dtype === b.dtype ? [numeric(a), numeric(b)] : [float(a), float(b)];
  return x.shape.length === 2 && y.shape.length === 2
    ? raw.MatMul(x, y, { transpose_a: transposeA, transpose_b: transposeB })
    : raw.BatchMatMulV2(x, y, { adj_x: transposeA, adj_y: transposeB });
}

function finish(product: Tensor, inputs: Inputs, { activation, leakyreluAlpha, dataFormat }: Ending): Tensor {
  const perChannel = (x: Tensor) =>
    castTo(dataFormat === "NCHW" && x.shape.length === 1 ? raw.Reshape(x, [-1, 1, 1]) : x, product.dtype);
  const x = inputs.bias ? raw.AddV2(product, perChannel(inputs.bias)) : product;
  switch (activation ?? "linear") {
    case "linear":
      return x;
    case "relu":
      return raw.Relu(x);
    case "relu6":
      return raw.Relu6(x);
    case "elu":
      return raw.Elu(x);
    case "sigmoid":
      return raw.Sigmoid(x);
    case "leakyrelu":
      return raw.LeakyRelu(x, { alpha: leakyreluAlpha });
    case "prelu":
      return prelu(x, perChannel(inputs.preluActivationWeights));
    default:
      throw cannot("run a fused kernel", `the activation ${activation} is unknown`);
  }
}

const lrnAttrs = ({ depthRadius, bias, alpha, beta }: js.LRNAttrs) => ({
  depth_radius: depthRadius,
  bias,
  alpha,
  beta,
});

export const LAYERS: Kernels = {
  BatchMatMul: ({ a, b }, attrs: js.BatchMatMulAttrs) => matMul(a, b, attrs),
  Einsum(tensors, { equation }: js.EinsumAttrs) {
    const [inputs = "", output = ""] = equation.replace(/\s/g, "").split("->");
    const stray = [...output].find((label) => !inputs.includes(label));
    if (stray) throw cannot(`run einsum ${equation}`, `no input has the label ${stray}`);
    return raw.Einsum(tensors.map(numeric), { equation: equation.replace(/\s/g, "") });
  },
  _FusedMatMul: (inputs, attrs: js._FusedMatMulAttrs) =>
    finish(matMul(inputs.a, inputs.b, attrs), inputs, attrs),
  FusedConv2D: (inputs, attrs: js.FusedConv2DAttrs) =>
    finish(convolve(conv2d, inputs.x, inputs.filter, attrs), inputs, attrs),
  FusedDepthwiseConv2D: (inputs, attrs: js.FusedDepthwiseConv2DAttrs) =>
    finish(convolve(depthwise, inputs.x, inputs.filter, attrs), inputs, attrs),

  FusedBatchNorm({ x, mean, variance, scale, offset }, { varianceEpsilon }: js.FusedBatchNormAttrs) {
    const inverse = raw.Rsqrt(raw.AddV2(float(variance), varianceEpsilon ?? 0.001));
    const scaled = raw.Mul(raw.Sub(float(x), float(mean)), scale ? raw.Mul(inverse, float(scale)) : inverse);
    return offset ? raw.AddV2(scaled, float(offset)) : scaled;
  },
  LRN: ({ x }, attrs: js.LRNAttrs) => raw.LRN(float(x), lrnAttrs(attrs)),
  LRNGrad: ({ x, y, dy }, attrs: js.LRNAttrs) => raw.LRNGrad(dy, x, y, lrnAttrs(attrs)),
};
