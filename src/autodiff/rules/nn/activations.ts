import { shapeOf } from "../../../graph/sizes.ts";
import { raw } from "../../../ops/raw.ts";
import type { Tensor } from "../../../tensor/tensor.ts";
import type { Rule, Rules } from "../../rule.ts";
import { zerosLike } from "../steps.ts";
import { sumLast, throughSoftmax } from "./steps.ts";

const {
  Abs,
  AddV2,
  BiasAddGrad,
  BroadcastTo,
  ConcatV2,
  EluGrad,
  Exp,
  LeakyReluGrad,
  Less,
  Mul,
  Neg,
  RealDiv,
} = raw;
const { Relu6Grad, ReluGrad, SelectV2, SeluGrad, Sigmoid, Sign, SoftplusGrad, SoftsignGrad, Sub } = raw;
const { OnesLike, Reshape, Shape, Slice } = raw;

/** Shapes a vector so that it broadcasts along axis 1 of `x`. */
function alongSecondAxis(vector: Tensor, x: Tensor): Tensor {
  return Reshape(vector, ConcatV2([[-1], OnesLike(Slice(Shape(x), [2], [-1]))], 0));
}

/** The rule of an op that multiplies a gradient by a slope which is constant piece by piece. */
function piecewiseLinear(backprop: typeof ReluGrad): Rule {
  return ({ inputs: [, x], grads: [g], attrs }) => [() => backprop(g, x, attrs), () => zerosLike(x)];
}

/** The same where the slope is constant above zero, and `y` plus a constant below. */
function exponentialLinear(backprop: typeof EluGrad): Rule {
  return ({ inputs: [dy, y], grads: [g] }) => [
    () => backprop(g, y),
    () => SelectV2(Less(y, 0), Mul(g, dy), 0),
  ];
}

/** Activations, and the bias that comes before them. */
export const activations = (): Rules => ({
  BiasAdd: ({ grads: [g], attrs }) => [g, () => BiasAddGrad(g, attrs)],
  BiasAddV1: ({ grads: [g] }) => [g, () => BiasAddGrad(g)],
  // Not a BiasAdd to zeros, which Grappler simplifies as if the channels came last.
  BiasAddGrad: ({ inputs: [dy], grads: [g], attrs }) => [
    BroadcastTo(attrs.data_format === "NCHW" ? alongSecondAxis(g, dy) : g, shapeOf(dy)),
  ],

  Relu: ({ outputs: [y], grads: [g] }) => [ReluGrad(g, y)],
  Relu6: ({ outputs: [y], grads: [g] }) => [Relu6Grad(g, y)],
  LeakyRelu: ({ inputs: [x], grads: [g], attrs }) => [LeakyReluGrad(g, x, attrs)],
  Elu: ({ outputs: [y], grads: [g] }) => [EluGrad(g, y)],
  Selu: ({ outputs: [y], grads: [g] }) => [SeluGrad(g, y)],
  Softplus: ({ inputs: [x], grads: [g] }) => [Mul(g, Sigmoid(x))],
  Softsign: ({ inputs: [x], grads: [g] }) => [SoftsignGrad(g, x)],
  Softmax: ({ outputs: [y], grads: [g] }) => [throughSoftmax(g, y)],
  LogSoftmax: ({ outputs: [y], grads: [g] }) => [Sub(g, Mul(sumLast(g), Exp(y)))],

  ReluGrad: piecewiseLinear(ReluGrad),
  Relu6Grad: piecewiseLinear(Relu6Grad),
  LeakyReluGrad: piecewiseLinear(LeakyReluGrad),
  EluGrad: exponentialLinear(EluGrad),
  SeluGrad: exponentialLinear(SeluGrad),
  SoftplusGrad: ({ inputs: [, x], outputs: [dx], grads: [g] }) => [
    () => SoftplusGrad(g, x),
    () => Mul(Mul(g, dx), Sigmoid(Neg(x))),
  ],
  SoftsignGrad: ({ inputs: [, x], outputs: [dx], grads: [g] }) => [
    () => SoftsignGrad(g, x),
    () => RealDiv(Mul(Mul(g, dx), Mul(Sign(x), -2)), AddV2(Abs(x), 1)),
  ],
});
