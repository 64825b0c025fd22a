/** Every export here is public, and its name is a choice for a layer's `activation`. */
import type { DType } from "../../meta/dtypes.ts";
import { raw } from "../ops/raw.ts";
import type { Input } from "../ops/types.ts";
import { asTensor } from "../tensor/convert.ts";
import { tidy } from "../tensor/scope.ts";
import type { Tensor } from "../tensor/tensor.ts";

function apply<D extends DType>(given: Input<D>, formula: (x: Tensor) => Tensor): Tensor<D> {
  return tidy(() => formula(asTensor(given, "apply an activation"))) as Tensor<D>;
}

/** `max(x, 0)`. */
export function relu<D extends DType = "float32">(x: Input<D>): Tensor<D> {
  return apply(x, raw.Relu);
}

/** `x` where it is positive, and else `slope * x`. */
export function leakyRelu<D extends DType = "float32">(x: Input<D>, slope = 0.2): Tensor<D> {
  return apply(x, (x) => raw.LeakyRelu(x, { alpha: slope }));
}

/** `x` where it is positive, and else `exp(x) - 1`. */
export function elu<D extends DType = "float32">(x: Input<D>): Tensor<D> {
  return apply(x, raw.Elu);
}

/** `x` times the normal distribution function at `x`: the exact form, not the one with tanh. */
export function gelu<D extends DType = "float32">(x: Input<D>): Tensor<D> {
  return apply(x, (x) => x.mul(0.5).mul(raw.Erf(x.mul(Math.SQRT1_2)).add(1)));
}

/** `x * sigmoid(x)`, also called swish. */
export function silu<D extends DType = "float32">(x: Input<D>): Tensor<D> {
  return apply(x, (x) => x.mul(x.sigmoid()));
}

/** `1 / (1 + exp(-x))`. */
export function sigmoid<D extends DType = "float32">(x: Input<D>): Tensor<D> {
  return apply(x, raw.Sigmoid);
}

/** The hyperbolic tangent. */
export function tanh<D extends DType = "float32">(x: Input<D>): Tensor<D> {
  return apply(x, raw.Tanh);
}

/** `log(1 + exp(x))`. */
export function softplus<D extends DType = "float32">(x: Input<D>): Tensor<D> {
  return apply(x, raw.Softplus);
}

/** Probabilities from logits, along the last axis. */
export function softmax<D extends DType = "float32">(x: Input<D>): Tensor<D> {
  return apply(x, raw.Softmax);
}
