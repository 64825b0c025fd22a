import type * as js from "@tensorflow/tfjs-core";
import { convolution, depthwiseConv2d } from "../../library/nn/convolution.ts";
import { areOnes } from "../../library/nn/window.ts";
import { raw } from "../../ops/raw.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { float, type Kernel, type Kernels, op } from "./kernel.ts";
import {
  channelsLast,
  inLayout,
  padded,
  paddedShape,
  shapeLast,
  unpadded,
  type Window,
  type WindowAttrs,
  windowOver,
} from "./window.ts";

type Convolve = (x: Tensor, filter: Tensor, window: Window) => Tensor;

/** Whether a convolution is a product of each pixel with one matrix. */
export const isPointwise = (x: Tensor, { shape }: Tensor, { strides }: Pick<Window, "strides">): boolean =>
  shape[0] === 1 && shape[1] === 1 && shape[2] === x.shape[3] && x.size > 0 && areOnes(strides);

/** Runs a pointwise convolution as the product of two matrices, which is faster. */
export function pointwise(x: Tensor, filter: Tensor, multiply: (a: Tensor, b: Tensor) => Tensor): Tensor {
  const [, , from, to] = filter.shape;
  const product = multiply(raw.Reshape(x, [-1, from]), raw.Reshape(filter, [from, to]));
  return raw.Reshape(product, x.shape.with(3, to!));
}

export const conv2d: Convolve = (x, filter, { strides, padding, dilations }) =>
  isPointwise(x, filter, { strides })
    ? pointwise(x, filter, raw.MatMul)
    : raw.Conv2D(x, filter, { strides, padding, dilations });

// These two ops' CPU kernels do not dilate, and the library's functions do.
export const depthwise: Convolve = (x, filter, { strides, padding, dilations }) =>
  areOnes(dilations)
    ? raw.DepthwiseConv2dNative(x, filter, { strides, padding })
    : depthwiseConv2d(x, filter, strides, padding, { dilations });

const conv3d: Convolve = (x, filter, { strides, padding, dilations }) =>
  convolution(x, filter, { strides, padding, dilations });

export const convolve = (how: Convolve, x: Tensor, filter: Tensor, attrs: WindowAttrs): Tensor =>
  inLayout(attrs.dataFormat, float(x), (x) => {
    const window = windowOver(x.shape, filter.shape, attrs);
    return how(padded(x, window), float(filter), window);
  });

const forward =
  (how: Convolve): Kernel =>
  ({ x, filter }, attrs: WindowAttrs) =>
    convolve(how, x, filter, attrs);

/** The gradient if the output was empty, which TensorFlow's kernels cannot take. */
const zeros = (shape: readonly number[]) => raw.Fill(shape, 0, { T: "float32" });

const inputGradient =
  (name: string): Kernel =>
  ({ dy, filter }, attrs: WindowAttrs & { inputShape: number[] }) =>
    inLayout(attrs.dataFormat, float(dy), (dy) => {
      const shape = shapeLast(attrs.dataFormat, attrs.inputShape);
      if (dy.size === 0) return zeros(shape);
      const window = windowOver(shape, filter.shape, attrs, dy.shape);
      const { strides, padding } = window;
      return unpadded(
        op(name)(paddedShape(shape, window), float(filter), dy, { strides, padding }),
        shape,
        window,
      );
    });

const filterGradient =
  (name: string): Kernel =>
  ({ x, dy }, attrs: WindowAttrs & { filterShape: number[] }) => {
    const { dataFormat, filterShape } = attrs;
    if (dy.size === 0) return zeros(filterShape);
    const input = channelsLast(dataFormat, float(x));
    const slopes = channelsLast(dataFormat, float(dy));
    const window = windowOver(input.shape, filterShape, attrs, slopes.shape);
    const { strides, padding } = window;
    return op(name)(padded(input, window), filterShape, slopes, { strides, padding });
  };

/** Morphological dilation, or a gradient of it. */
const dilation =
  (name: string): Kernel =>
  ({ x, filter, dy }, attrs: js.Dilation2DAttrs) => {
    const window = windowOver(x.shape, filter.shape, attrs);
    const { strides, dilations: rates, padding } = window;
    const inputs = [padded(float(x), window, -Infinity), float(filter), ...(dy ? [dy] : [])];
    const result = op(name)(...inputs, { strides, rates, padding });
    return name.endsWith("Input") ? unpadded(result, x.shape, window) : result;
  };

export const CONVOLUTIONS: Kernels = {
  Conv2D: forward(conv2d),
  Conv2DBackpropInput: inputGradient("Conv2DBackpropInput"),
  Conv2DBackpropFilter: filterGradient("Conv2DBackpropFilter"),
  Conv3D: forward(conv3d),
  Conv3DBackpropInputV2: inputGradient("Conv3DBackpropInputV2"),
  Conv3DBackpropFilterV2: filterGradient("Conv3DBackpropFilterV2"),
  DepthwiseConv2dNative: forward(depthwise),
  DepthwiseConv2dNativeBackpropInput: inputGradient("DepthwiseConv2dNativeBackpropInput"),
  DepthwiseConv2dNativeBackpropFilter: filterGradient("DepthwiseConv2dNativeBackpropFilter"),
  Dilation2D: dilation("Dilation2D"),
  Dilation2DBackpropInput: dilation("Dilation2DBackpropInput"),
  Dilation2DBackpropFilter: dilation("Dilation2DBackpropFilter"),
};
