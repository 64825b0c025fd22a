import { raw as ops } from "../../../../src/ops/raw.ts";
import { doubles, singles } from "../../../autodiff/nn_inputs.ts";
import { testByDifferences } from "../../../support/gradients.ts";

const plane = { strides: [1, 2, 2, 1], padding: "SAME" };
const volume = { strides: [1, 1, 2, 1, 1], padding: "VALID" };
const padded = { strides: [1, 1, 1, 1], padding: "EXPLICIT", explicit_paddings: [0, 0, 1, 0, 0, 1, 0, 0] };
const [image, filter, result] = [
  [1, 3, 3, 2],
  [2, 2, 2, 1],
  [1, 2, 2, 1],
] as [number[], number[], number[]];
const [block, kernel] = [
  [1, 2, 3, 2, 1],
  [2, 1, 2, 1, 2],
] as [number[], number[]];
const window = { ...plane, ksize: [1, 2, 2, 1] };
const box = { ...volume, ksize: [1, 2, 1, 2, 1] };

testByDifferences({
  Conv2D: { inputs: doubles(image, filter), f: (x, w) => ops.Tanh(ops.Conv2D(x, w, plane)), order: 2 },
  "Conv2D with explicit padding": {
    inputs: doubles(image, filter),
    f: (x, w) => ops.Conv2D(x, w, padded),
    order: 2,
  },
  Conv2DBackpropInput: {
    inputs: doubles(filter, result),
    f: (w, g) => ops.Conv2DBackpropInput(image, w, g, plane),
    order: 2,
  },
  Conv2DBackpropFilter: {
    inputs: doubles(image, result),
    f: (x, g) => ops.Conv2DBackpropFilter(x, filter, g, plane),
    order: 2,
  },
  Conv3D: { inputs: doubles(block, kernel), f: (x, w) => ops.Tanh(ops.Conv3D(x, w, volume)), order: 2 },
  DepthwiseConv2dNative: {
    inputs: doubles(image, filter),
    f: (x, w) => ops.Tanh(ops.DepthwiseConv2dNative(x, w, plane)),
    order: 2,
  },

  AvgPool: { inputs: doubles(image), f: (x) => ops.Square(ops.AvgPool(x, window)), order: 2 },
  AvgPool3D: { inputs: singles(block), f: (x) => ops.Square(ops.AvgPool3D(x, box)), order: 2 },
  MaxPool: { inputs: doubles(image), f: (x) => ops.Square(ops.MaxPool(x, window)), order: 2 },
  MaxPool3D: { inputs: singles(block), f: (x) => ops.Square(ops.MaxPool3D(x, box)), order: 2 },
  MaxPoolV2: {
    inputs: doubles(image),
    f: (x) => ops.Square(ops.MaxPoolV2(x, window.ksize, window.strides, { padding: "SAME" })),
    order: 2,
  },
  FractionalAvgPool: {
    inputs: doubles([1, 4, 4, 1]),
    f: (x) => ops.FractionalAvgPool(x, { pooling_ratio: [1, 2, 2, 1] })[0],
  },
});
