import { raw as ops } from "../../../../src/ops/raw.ts";
import { doubles, singles } from "../../../autodiff/nn_inputs.ts";
import { testByDifferences } from "../../../support/gradients.ts";

const matrix = doubles([2, 3]);
const matrices = doubles([2, 3], [2, 3]);

testByDifferences({
  Softmax: { inputs: doubles([2, 2, 3]), f: (x) => ops.Softmax(x), order: 2 },
  LogSoftmax: { inputs: matrix, f: (x) => ops.LogSoftmax(x), order: 2 },
  SoftmaxCrossEntropyWithLogits: {
    inputs: matrices,
    f: (x, y) => ops.SoftmaxCrossEntropyWithLogits(x, ops.Softmax(ops.Neg(y)))[0],
    order: 2,
  },
  "SoftmaxCrossEntropyWithLogits with broadcast labels": {
    inputs: doubles([2, 3], [1, 3]),
    f: (x, y) => ops.SoftmaxCrossEntropyWithLogits(x, ops.Softmax(y))[0],
    order: 2,
  },
  SparseSoftmaxCrossEntropyWithLogits: {
    inputs: matrix,
    f: (x) => ops.SparseSoftmaxCrossEntropyWithLogits(x, [2, 0])[0],
    order: 2,
  },
  L2Loss: { inputs: matrix, f: (x) => ops.L2Loss(x), order: 2 },

  Elu: { inputs: matrix, f: (x) => ops.Elu(x), order: 2 },
  Selu: { inputs: matrix, f: (x) => ops.Selu(x), order: 2 },
  Softplus: { inputs: matrix, f: (x) => ops.Softplus(x), order: 2 },
  Softsign: { inputs: matrix, f: (x) => ops.Softsign(x), order: 2 },
  SoftplusGrad: { inputs: matrices, f: (g, x) => ops.SoftplusGrad(g, x), order: 2 },
  Relu: { inputs: matrix, f: (x) => ops.Square(ops.Relu(x)), order: 2 },
  Relu6: { inputs: [[-1, 2, 7]], f: (x) => ops.Square(ops.Relu6(x)), order: 2 },
  LeakyRelu: { inputs: matrix, f: (x) => ops.Square(ops.LeakyRelu(x, { alpha: 0.25 })), order: 2 },
  "BiasAdd with channels first": {
    inputs: doubles([2, 3, 2, 2], [3]),
    f: (x, b) => ops.Square(ops.BiasAdd(x, b, { data_format: "NCHW" })),
    order: 2,
  },

  TopKV2: { inputs: doubles([2, 2, 4]), f: (x) => ops.Square(ops.TopKV2(x, 2)[0]), order: 2 },
  "TopKV2 of a vector": { inputs: doubles([4]), f: (x) => ops.TopKV2(x, 2)[0] },
  NthElement: { inputs: matrix, f: (x) => ops.NthElement(x, 1) },
  IsotonicRegression: {
    inputs: doubles([2, 4]),
    f: (x) => ops.IsotonicRegression(x, { output_dtype: "float64" })[0],
  },
  QuantizeAndDequantizeV4Grad: {
    inputs: matrix,
    f: (g) =>
      ops.QuantizeAndDequantizeV4Grad(
        g,
        [
          [-2, 0, 0.5],
          [3, 0.2, 0],
        ],
        -1,
        1,
      )[0],
  },
  FakeQuantWithMinMaxArgsGradient: {
    inputs: singles([3]),
    f: (g) => ops.FakeQuantWithMinMaxArgsGradient(g, [-7, 1, 7]),
  },
});
