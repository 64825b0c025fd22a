/** Every export here is public, and its name is a choice for a layer's `activation`. */
import type { DType } from "../../meta/dtypes.ts";
import { checkOptions, isMapCall, refuseStray } from "../base/options.ts";
import { sort } from "../library/array/ordering.ts";
import { define, refuse } from "../library/define.ts";
import { tensorOf } from "../library/operands.ts";
import { raw } from "../ops/raw.ts";
import type { Input } from "../ops/types.ts";
import { tidy } from "../tensor/scope.ts";
import type { Tensor } from "../tensor/tensor.ts";
import { staticSize } from "./base/inputs.ts";
import { noteLogits } from "./base/logits.ts";

export { logSoftmax, relu6, selu, softsign } from "../library/nn/elementwise.ts";

type Plain = <D extends DType = "float32">(x: Input<D>) => Tensor<D>;
type Tuned<Options> = <D extends DType = "float32">(x: Input<D>, options?: Options) => Tensor<D>;

const plain = (name: string, formula: (x: Tensor) => Tensor): Plain =>
  define<Plain>(`nn.${name}`, (x) => formula(tensorOf(x)));

/** Each option must have the type of its default. */
function tuned<Options extends Record<string, number | boolean>>(
  name: string,
  defaults: Options,
  formula: (x: Tensor, options: Options) => Tensor,
): Tuned<Partial<Options>> {
  return define<Tuned<Partial<Options>>>(`nn.${name}`, Object.keys(defaults), (x, given = {}) => {
    const options = Object.entries(defaults).map(([key, usual]) => {
      const value = given[key] ?? usual;
      return typeof value === typeof usual ? [key, value] : refuse(`${key} must be a ${typeof usual}`);
    });
    return formula(tensorOf(x), Object.fromEntries(options));
  });
}

const ramp = (x: Tensor): Tensor => raw.Relu6(x.add(3)).div(6);
const between = (x: Tensor, least: number, most: number): Tensor => x.minimum(most).maximum(least);

/** `x` itself. */
export const linear: Plain = plain("linear", raw.Identity);
/** `max(x, 0)`. */
export const relu: Plain = plain("relu", raw.Relu);
/** `1 / (1 + exp(-x))`. */
export const sigmoid: Plain = plain("sigmoid", (x) => noteLogits("sigmoid", x, raw.Sigmoid(x)));
/** The hyperbolic tangent. */
export const tanh: Plain = plain("tanh", raw.Tanh);
/** `log(1 + exp(x))`. */
export const softplus: Plain = plain("softplus", raw.Softplus);
/** `exp(x)`. */
export const exponential: Plain = plain("exponential", raw.Exp);
/** `x * tanh(softplus(x))`. */
export const mish: Plain = plain("mish", (x) => x.mul(raw.Softplus(x).tanh()));
/** `log(sigmoid(x))`, computed without overflow. */
export const logSigmoid: Plain = plain("logSigmoid", (x) => raw.Softplus(x.neg()).neg());
/** A line from 0 at -3 to 1 at 3, and flat beyond. */
export const hardSigmoid: Plain = plain("hardSigmoid", ramp);
/** `x * hardSigmoid(x)`, also called hard swish. */
export const hardSilu: Plain = plain("hardSilu", (x) => x.mul(ramp(x)));
/** `x` limited to the range from -1 to 1. */
export const hardTanh: Plain = plain("hardTanh", (x) => between(x, -1, 1));
/** `x - tanh(x)`. */
export const tanhShrink: Plain = plain("tanhShrink", (x) => x.sub(x.tanh()));
/** A line from 0 at -1 to 1 at 1, and flat beyond. */
export const sparseSigmoid: Plain = plain("sparseSigmoid", (x) => between(x, -1, 1).add(1).mul(0.5));
/** 0 below -1 and `x` above 1, joined by a parabola. */
export const sparsePlus: Plain = plain("sparsePlus", (x) =>
  raw.SelectV2(x.less(1), raw.Relu(x.add(1)).square().mul(0.25), x),
);

/** `x` where it is positive, and else `slope * x`. By default that is 0.2. It may be given as `{ alpha }`. */
export function leakyRelu<D extends DType = "float32">(
  x: Input<D>,
  slope?: number | { alpha?: number },
): Tensor<D>;
export function leakyRelu(...args: unknown[]): Tensor {
  const attempt = "run tf.nn.leakyRelu";
  const [x, slope = 0.2, ...stray] = isMapCall(args) ? args.slice(0, 1) : args;
  refuseStray(attempt, [], stray);
  if (typeof slope !== "number") checkOptions(attempt, slope, ["alpha"]);
  const alpha = typeof slope === "number" ? slope : ((slope as { alpha?: number }).alpha ?? 0.2);
  return tidy(() => raw.LeakyRelu(tensorOf(x), { alpha }));
}

/** `x * sigmoid(beta * x)`, also called swish. By default `beta` is 1. */
export const silu: Tuned<{ beta?: number }> = tuned("silu", { beta: 1 }, (x, { beta }) =>
  x.mul((beta === 1 ? x : x.mul(beta)).sigmoid()),
);

/** `x` where it is positive, and else `alpha * (exp(x) - 1)`. By default `alpha` is 1. */
export const elu: Tuned<{ alpha?: number }> = tuned("elu", { alpha: 1 }, (x, { alpha }) =>
  alpha === 1 ? raw.Elu(x) : raw.SelectV2(x.greater(0), x, raw.Elu(x).mul(alpha)),
);

/** `alpha * elu(x / alpha)`, whose slope is continuous. By default `alpha` is 1. */
export const celu: Tuned<{ alpha?: number }> = tuned("celu", { alpha: 1 }, (x, { alpha }) =>
  raw.Elu(x.div(alpha)).mul(alpha),
);

/** `x` times the normal distribution function at `x`. With `approximate`, the form with tanh. */
export const gelu: Tuned<{ approximate?: boolean }> = tuned(
  "gelu",
  { approximate: false as boolean },
  (x, { approximate }) => {
    const curve = approximate
      ? x
          .square()
          .mul(0.044715)
          .add(1)
          .mul(x)
          .mul(Math.sqrt(2 / Math.PI))
          .tanh()
      : raw.Erf(x.mul(Math.SQRT1_2));
    return x.mul(0.5).mul(curve.add(1));
  },
);

/** `(x + sqrt(x ** 2 + b)) / 2`. By default `b` is 4. */
export const squareplus: Tuned<{ b?: number }> = tuned("squareplus", { b: 4 }, (x, { b }) =>
  x.add(x.square().add(b).sqrt()).mul(0.5),
);

/** `x` where it is further from 0 than `threshold`, by default 0.5, and else 0. */
export const hardShrink: Tuned<{ threshold?: number }> = tuned(
  "hardShrink",
  { threshold: 0.5 },
  (x, { threshold }) => raw.SelectV2(x.abs().greater(threshold), x, 0),
);

/** `x` moved towards 0 by up to `threshold`, by default 0.5. */
export const softShrink: Tuned<{ threshold?: number }> = tuned(
  "softShrink",
  { threshold: 0.5 },
  (x, { threshold }) => x.sub(between(x, -threshold, threshold)),
);

/** `x` where it is above `threshold`, and else `defaultValue`. By default both are 0. */
export const threshold: Tuned<{ threshold?: number; defaultValue?: number }> = tuned(
  "threshold",
  { threshold: 0, defaultValue: 0 },
  (x, { threshold, defaultValue }) => raw.SelectV2(x.greater(threshold), x, defaultValue),
);

/** The first half of an axis, by default the last, times the sigmoid of the second. */
export const glu: Tuned<{ axis?: number }> = tuned("glu", { axis: -1 }, (x, { axis }) => {
  if (staticSize(x, axis) % 2 === 1) refuse(`the axis must have an even size, not ${staticSize(x, axis)}`);
  const [values, gates] = raw.Split(axis, x, { num_split: 2 });
  return values!.mul(gates!.sigmoid());
});

/** Probabilities from logits, along an axis, by default the last. */
export const softmax: Tuned<{ axis?: number }> = tuned("softmax", { axis: -1 }, (x, { axis }) =>
  axis === -1 ? noteLogits("softmax", x, raw.Softmax(x)) : x.softmax(axis),
);

/** The probabilities that are nearest to the logits, along an axis, by default the last. Many are exactly 0. */
export const sparsemax: Tuned<{ axis?: number }> = tuned("sparsemax", { axis: -1 }, (x, { axis }) => {
  const sorted = sort(x, { axis, direction: "DESCENDING" });
  const counts = raw.Cumsum(raw.OnesLike(sorted), axis);
  // Of the levels that would leave a sum of 1 to the largest few, the highest is the one that does.
  return raw.Relu(x.sub(raw.Cumsum(sorted, axis).sub(1).div(counts).max(axis, { keepDims: true })));
});
