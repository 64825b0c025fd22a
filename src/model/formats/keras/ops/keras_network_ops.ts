/** The activations, normalisations, convolutions and image functions of `keras.ops`. */
import * as array from "../../../../library/array/mod.ts";
import { refuse } from "../../../../library/define.ts";
import * as image from "../../../../library/image/mod.ts";
import { einsum } from "../../../../library/linalg/einsum.ts";
import * as math from "../../../../library/math/mod.ts";
import * as nn from "../../../../nn/nn.ts";
import { raw } from "../../../../ops/raw.ts";
import type { Tensor } from "../../../../tensor/tensor.ts";
import { camelKeys } from "../layers/options.ts";
import { each, type Fn, type Operation, op, type Unchecked } from "./operation.ts";
import { floats } from "./promotion.ts";

/** Keras's own, whose threshold sums the running totals, so that it is not the paper's. Its models have learnt that. */
export function sparsemax(x: Tensor, axis = -1): Tensor {
  const sorted = array.sort(x as Tensor<"float32">, { axis, direction: "DESCENDING" });
  const totals = raw.Cumsum(sorted, axis);
  const support = sorted.greater(totals.sub(1).div(raw.Cumsum(raw.OnesLike(sorted), axis))).cast(x.dtype);
  const sum = (values: Tensor) => values.sum(axis, { keepDims: true });
  return raw.Relu(x.sub(sum(support.mul(totals)).sub(1).div(sum(support))));
}

/** An activation with one option, which has another name in `tf.nn`. */
const tuned = (fn: Fn, parameter: string, option = parameter) =>
  op(`x ${parameter}`, (x, value) => fn(floats(x), { [option]: value }));

/** A function of images or sequences, whose other `parameters` come before "data_format". */
function channelsLast(parameters: string, fn: Fn): Operation {
  return op(`${parameters} data_format`, (...args) =>
    args.pop() === "channels_first" ? refuse("its data_format channels_first is not supported") : fn(...args),
  );
}

const pooling = (fn: Fn) =>
  channelsLast("inputs pool_size strides padding", (x, size, strides = size, padding = "valid") =>
    fn(x, size, strides, padding.toUpperCase()),
  );

const convolving = (fn: Fn) =>
  channelsLast(
    "inputs kernel strides padding dilation_rate",
    (x, kernel, strides = 1, padding = "valid", dilations) =>
      fn(x, kernel, strides, padding.toUpperCase(), { dilations }),
  );

const RESIZE_OPTIONS =
  "interpolation antialias crop_to_aspect_ratio pad_to_aspect_ratio fill_mode fill_value data_format";

const scaled = (x: Tensor, scale?: Tensor) => (scale === undefined ? x : x.mul(scale));

export function kerasNetworkOps(): Record<string, Operation> {
  const simple = (fn: Fn) => op("x", (x) => fn(floats(x)));
  return {
    ...each({ Relu: nn.relu, Relu6: nn.relu6, Sigmoid: nn.sigmoid, Silu: nn.silu, Selu: nn.selu }, simple),
    ...each(
      { Softplus: nn.softplus, Softsign: nn.softsign, LogSigmoid: nn.logSigmoid, Mish: nn.mish },
      simple,
    ),
    ...each({ HardSigmoid: nn.hardSigmoid, HardSilu: nn.hardSilu, HardTanh: nn.hardTanh }, simple),
    ...each(
      { TanhShrink: nn.tanhShrink, SparsePlus: nn.sparsePlus, SparseSigmoid: nn.sparseSigmoid },
      simple,
    ),
    ...each({ Elu: nn.elu, Celu: nn.celu }, (fn: Fn) => tuned(fn, "alpha")),
    ...each({ SoftShrink: nn.softShrink, HardShrink: nn.hardShrink }, (fn: Fn) => tuned(fn, "threshold")),
    ...each({ Softmax: nn.softmax, LogSoftmax: nn.logSoftmax, Glu: nn.glu }, (fn: Fn) => tuned(fn, "axis")),
    Squareplus: tuned(nn.squareplus, "b"),
    LeakyRelu: op("x negative_slope", (x, slope) => nn.leakyRelu(x, slope)),
    Gelu: op("x approximate", (x, approximate = true) => nn.gelu(x, { approximate })),
    Threshold: op("x threshold default_value", (x, threshold, value) =>
      raw.SelectV2(x.greater(threshold), x, value),
    ),
    Sparsemax: op("x axis", sparsemax),
    ReLU: op("x negative_slope max_value threshold", (x, negativeSlope, maxValue, threshold) =>
      new nn.ReLU({ negativeSlope, maxValue, threshold }).forward(x),
    ),

    Normalize: op("x axis order epsilon", (x, axis = -1, order = 2, epsilon = 1e-7) => {
      const norm = math.reduceSum(math.abs(x).pow(order), { axis, keepdims: true });
      return x.div(math.maximum(norm, epsilon ** order).pow(1 / order));
    }),
    Moments: op("x axes keepdims synchronized", (x, axes, keepdims) => [
      ...nn.moments(x, axes, { keepdims }),
    ]),
    RMSNorm: op("x scale axis epsilon", (x, scale, axis = -1, epsilon = 1e-7) =>
      scaled(x.mul(raw.Square(x).mean(axis, { keepDims: true }).add(epsilon).rsqrt()), scale),
    ),
    LayerNorm: op(
      "x gamma beta axis epsilon rms_scaling",
      (x, gamma, beta = 0, axis = -1, epsilon = 1e-7, isRms) => {
        const [mean, variance] = nn.moments(x, axis, { keepdims: true });
        return scaled((isRms ? x : x.sub(mean)).mul(variance.add(epsilon).rsqrt()), gamma).add(
          isRms ? 0 : beta,
        );
      },
    ),
    DotProductAttention: op(
      "query key value bias mask scale is_causal flash_attention",
      (query, key, value, bias = 0, mask = true, scale = query.shape[3] ** -0.5, isCausal) => {
        const scores = einsum("btnh,bsnh->bnts", query, key).mul(scale).add(bias);
        const past = isCausal ? raw.MatrixBandPart(raw.OnesLike(scores), -1, 0).greater(0) : true;
        const allowed = raw.LogicalAnd(past, array.cast(mask, "bool"));
        return einsum("bnts,bsnh->btnh", nn.softmax(raw.SelectV2(allowed, scores, -3e4)), value);
      },
    ),

    ...each({ MaxPool: nn.maxPool, AveragePool: nn.avgPool }, pooling),
    Conv: convolving((x, kernel, strides, padding, options) =>
      nn.convolution(x, kernel, { strides, padding, ...options }),
    ),
    DepthwiseConv: convolving(nn.depthwiseConv2d),
    ...each({ DepthToSpace: nn.depthToSpace, SpaceToDepth: nn.spaceToDepth }, (fn: Fn) =>
      channelsLast("x block_size", fn),
    ),

    Resize: {
      parameters: ["images", "size", ...RESIZE_OPTIONS.split(" ")],
      compute({ images, size: [height, width], ...options }: Unchecked) {
        return array.cast(new nn.Resizing(height, width, camelKeys(options)).forward(images), images.dtype);
      },
    },
    RGBToGrayscale: channelsLast("images", image.rgbToGrayscale),
    ExtractPatches: channelsLast(
      "images size strides dilation_rate padding",
      (x, size, strides = size, rates = 1, padding = "valid") => {
        const [a, b, c] = [size, strides, rates].map((pair) => [
          1,
          ...(Array.isArray(pair) ? pair : [pair, pair]),
          1,
        ]);
        return image.extractPatches(x, a!, b!, c!, padding.toUpperCase());
      },
    ),
  };
}
