import type * as js from "@tensorflow/tfjs-core";
import { castTo } from "../../ops/cast.ts";
import { raw } from "../../ops/raw.ts";
import { tensor } from "../../tensor/create.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { float, type Kernel, type Kernels, onFloats, op } from "./kernel.ts";
import {
  inLayout,
  padded,
  paddedShape,
  unpadded,
  type Window,
  type WindowAttrs,
  windowOver,
} from "./window.ts";

type PoolAttrs = WindowAttrs & { filterSize: number | number[] };

const attrsOf = ({ ksize, strides, padding }: Window) => ({ ksize, strides, padding });

function forward(pool: (x: Tensor, window: Window) => Tensor): Kernel {
  return ({ x }, attrs: PoolAttrs) =>
    inLayout(attrs.dataFormat, x, (x) => {
      const window = windowOver(x.shape, attrs.filterSize, attrs);
      const { ksize, strides, padding } = window;
      const places = paddedShape(x.shape, window).map((size, axis) => size - ksize[axis]! + 1);
      if (padding === "SAME" || places.every((count) => count > 0))
        return onFloats(x, (x) => pool(x, window));
      // TensorFlow refuses a window that is larger than the image.
      const shape = places.map((count, axis) => Math.max(0, Math.ceil(count / strides[axis]!)));
      return tensor([], { shape, dtype: x.dtype });
    });
}

const maxPool = (name: string) => (x: Tensor, window: Window) =>
  op(name)(padded(x, window, -Infinity), attrsOf(window));

/** Padding does not count towards a mean: this divides by the share of each window that lies on the image. */
function overCoverage(name: string, means: Tensor, x: Tensor, window: Window): Tensor {
  if (!window.margins) return means;
  const ones = raw.Fill([1, ...x.shape.slice(1, -1), 1], 1, { T: "float32" });
  return raw.DivNoNan(means, op(name)(padded(ones, window), attrsOf(window)));
}

const avgPool = (name: string) => (x: Tensor, window: Window) =>
  overCoverage(name, op(name)(padded(x, window), attrsOf(window)), x, window);

const maxPoolGradient =
  (name: string): Kernel =>
  ({ dy, input, output }, attrs: PoolAttrs) => {
    const window = windowOver(input.shape, attrs.filterSize, attrs, dy.shape);
    const x = padded(float(input), window, -Infinity);
    return unpadded(op(`${name}Grad`)(x, float(output), dy, attrsOf(window)), input.shape, window);
  };

const avgPoolGradient =
  (name: string): Kernel =>
  ({ dy, input }, attrs: PoolAttrs) => {
    const { shape } = input;
    const window = windowOver(shape, attrs.filterSize, attrs, dy.shape);
    const shares = overCoverage(name, dy, input, window);
    return unpadded(op(`${name}Grad`)(paddedShape(shape, window), shares, attrsOf(window)), shape, window);
  };

export const POOLS: Kernels = {
  AvgPool: forward(avgPool("AvgPool")),
  AvgPool3D: forward(avgPool("AvgPool3D")),
  AvgPoolGrad: avgPoolGradient("AvgPool"),
  AvgPool3DGrad: avgPoolGradient("AvgPool3D"),
  MaxPool: forward(maxPool("MaxPool")),
  MaxPool3D: forward(maxPool("MaxPool3D")),
  MaxPoolGrad: maxPoolGradient("MaxPool"),
  MaxPool3DGrad: maxPoolGradient("MaxPool3D"),
  MaxPoolWithArgmax({ x }, attrs: js.MaxPoolWithArgmaxAttrs) {
    const window = windowOver(x.shape, attrs.filterSize, attrs);
    const numbers = raw.SelectV2(raw.IsNan(float(x)), -Infinity, float(x));
    const { output, argmax } = raw.MaxPoolWithArgmax(padded(numbers, window, -Infinity), {
      ...attrsOf(window),
      include_batch_in_index: attrs.includeBatchInIndex,
    });
    if (!window.margins) return [castTo(output, x.dtype), argmax];
    // The indices are into the padded image.
    const positions = padded(raw.Reshape(raw.Range(0, x.size, 1, { Tidx: "int32" }), x.shape), window);
    return [castTo(output, x.dtype), raw.GatherV2(raw.Reshape(positions, [-1]), argmax, 0)];
  },
};
