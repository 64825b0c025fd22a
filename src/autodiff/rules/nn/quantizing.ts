import { raw } from "../../../ops/raw.ts";
import type { Tensor } from "../../../tensor/tensor.ts";
import type { Rule, Rules } from "../../rule.ts";
import { zerosLike } from "../steps.ts";

const { FakeQuantWithMinMaxArgsGradient, FakeQuantWithMinMaxVarsGradient } = raw;
const { FakeQuantWithMinMaxVarsPerChannelGradient, QuantizeAndDequantizeV4Grad } = raw;

const straightThrough: Rule = ({ grads: [g] }) => [g];

function withRange(backprop: (...args: unknown[]) => readonly Tensor[]): Rule {
  return ({ inputs: [x, min, max], grads: [g], attrs }) => backprop(g, x, min, max, attrs);
}

/** Rounding is treated as the identity, so that a network can be trained through it. */
export const quantizing = (): Rules => ({
  FakeQuantWithMinMaxArgs: ({ inputs: [x], grads: [g], attrs }) => [
    FakeQuantWithMinMaxArgsGradient(g, x, attrs),
  ],
  FakeQuantWithMinMaxArgsGradient: ({ inputs: [, x], grads: [g], attrs }) => [
    () => FakeQuantWithMinMaxArgsGradient(g, x, attrs),
    () => zerosLike(x),
  ],
  FakeQuantWithMinMaxVars: withRange(FakeQuantWithMinMaxVarsGradient),
  FakeQuantWithMinMaxVarsPerChannel: withRange(FakeQuantWithMinMaxVarsPerChannelGradient),
  QuantizeAndDequantizeV2: straightThrough,
  QuantizeAndDequantizeV3: straightThrough,
  QuantizeAndDequantizeV4: ({ inputs: [x, min, max], grads: [g], attrs: { axis } }) =>
    QuantizeAndDequantizeV4Grad(g, x, min, max, { axis }),
  QuantizeAndDequantizeV4Grad: ({ inputs: [, x, min, max], grads: [g], attrs }) => [
    () => QuantizeAndDequantizeV4Grad(g, x, min, max, attrs)[0],
    () => zerosLike(x),
    () => zerosLike(min),
    () => zerosLike(max),
  ],
});
