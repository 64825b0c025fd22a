import { shapeOf } from "../../../graph/sizes.ts";
import { raw } from "../../../ops/raw.ts";
import type { Rules } from "../../rule.ts";
import { without } from "./steps.ts";

const { Dilation2DBackpropFilter, Dilation2DBackpropInput } = raw;

type Convolution = "Conv2D" | "Conv3D" | "DepthwiseConv2dNative";
type Backprop = Extract<keyof typeof raw, `${Convolution}Backprop${string}`>;

/**
 * A convolution and its two backprop ops are the three partial derivatives of one form that is linear in
 * the input, the filter and the output's gradient. So the rule of each is the other two.
 */
function trilinear(forward: Convolution, backpropInput: Backprop, backpropFilter: Backprop): Rules {
  const [convolve, toInput, toFilter] = [raw[forward], raw[backpropInput], raw[backpropFilter]];
  return {
    [forward]: ({ inputs: [x, filter], grads: [g], attrs }) => [
      () => toInput(shapeOf(x), filter, g, attrs),
      () => toFilter(x, shapeOf(filter), g, attrs),
    ],
    [backpropInput]: ({ inputs: [, filter, dy], grads: [g], attrs }) => [
      null,
      () => toFilter(g, shapeOf(filter), dy, without(attrs, "Tshape")),
      () => convolve(g, filter, without(attrs, "Tshape")),
    ],
    [backpropFilter]: ({ inputs: [x, , dy], grads: [g], attrs }) => [
      () => toInput(shapeOf(x), g, dy, attrs),
      null,
      () => convolve(x, g, attrs),
    ],
  };
}

/** Convolutions, linear and morphological. */
export const convolutions = (): Rules => ({
  ...trilinear("Conv2D", "Conv2DBackpropInput", "Conv2DBackpropFilter"),
  ...trilinear("Conv3D", "Conv3DBackpropInputV2", "Conv3DBackpropFilterV2"),
  ...trilinear(
    "DepthwiseConv2dNative",
    "DepthwiseConv2dNativeBackpropInput",
    "DepthwiseConv2dNativeBackpropFilter",
  ),
  Dilation2D: ({ inputs: [x, filter], grads: [g], attrs }) => [
    () => Dilation2DBackpropInput(x, filter, g, attrs),
    () => Dilation2DBackpropFilter(x, filter, g, attrs),
  ],
});
