/** Products of matrices, and the kernels that end one, or a convolution, with a bias and an activation. */
import type * as js from "@tensorflow/tfjs-core";
import { cannot } from "../../../ffi/error.ts";
import { castTo } from "../../ops/cast.ts";
import { soleDevice } from "../../ops/prepared_op.ts";
import { raw } from "../../ops/raw.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { conv2d, convolve, depthwise, isPointwise, pointwise } from "./convolutions.ts";
import { prelu } from "./elementwise.ts";
import { float, type Inputs, type Kernels, op, promoted, WORTH_FUSING } from "./kernel.ts";
import { windowOver } from "./window.ts";

type Ending = Pick<js.FusedConv2DAttrs, "activation" | "leakyreluAlpha"> & { dataFormat?: string };

function matMul(a: Tensor, b: Tensor, { transposeA, transposeB }: js.BatchMatMulAttrs): Tensor {
  const [x, y] = promoted(a, b);
  return x.shape.length === 2 && y.shape.length === 2
    ? raw.MatMul(x, y, { transpose_a: transposeA, transpose_b: transposeB })
    : raw.BatchMatMulV2(x, y, { adj_x: transposeA, adj_y: transposeB });
}

/** The `fused_ops` of TensorFlow's `_FusedMatMul` for each activation that it has on a CPU. */
const FUSED_OPS: Partial<Record<js.fused.Activation, string[]>> = {
  linear: ["BiasAdd"],
  relu: ["BiasAdd", "Relu"],
  relu6: ["BiasAdd", "Relu6"],
  elu: ["BiasAdd", "Elu"],
};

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

/** Most of a mobile network is pointwise convolutions. One op for each spares two passes over its output. */
function fusedConv2d(inputs: Inputs, attrs: js.FusedConv2DAttrs): Tensor {
  const { x, filter, bias } = inputs;
  const fused_ops = FUSED_OPS[attrs.activation];
  const isLarge = (x.size / x.shape[3]!) * filter.shape[3]! >= WORTH_FUSING;
  if (isLarge && fused_ops && bias && attrs.dataFormat !== "NCHW" && soleDevice() !== undefined) {
    const window = windowOver(x.shape, filter.shape, attrs);
    const isVector = bias.shape.length === 1 && bias.size === filter.shape[3];
    if (isVector && !window.margins && isPointwise(x, filter, window))
      return pointwise(float(x), float(filter), (a, b) =>
        op("_FusedMatMul")(a, b, [float(bias)], { fused_ops }),
      );
  }
  return finish(convolve(conv2d, x, filter, attrs), inputs, attrs);
}

export const PRODUCTS: Kernels = {
  BatchMatMul: ({ a, b }, attrs: js.BatchMatMulAttrs) => matMul(a, b, attrs),
  Einsum(tensors, { equation }: js.EinsumAttrs) {
    const [inputs = "", output = ""] = equation.replace(/\s/g, "").split("->");
    const stray = [...output].find((label) => !inputs.includes(label));
    if (stray) throw cannot(`run einsum ${equation}`, `no input has the label ${stray}`);
    return raw.Einsum(promoted(...tensors), { equation: equation.replace(/\s/g, "") });
  },
  _FusedMatMul: (inputs, attrs: js._FusedMatMulAttrs) =>
    finish(matMul(inputs.a, inputs.b, attrs), inputs, attrs),
  FusedConv2D: fusedConv2d,
  FusedDepthwiseConv2D: (inputs, attrs: js.FusedDepthwiseConv2DAttrs) =>
    finish(convolve(depthwise, inputs.x, inputs.filter, attrs), inputs, attrs),
};
