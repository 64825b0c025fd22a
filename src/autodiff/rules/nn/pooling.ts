import { shapeOf, staticShape } from "../../../graph/sizes.ts";
import { raw } from "../../../ops/raw.ts";
import type { Rule, Rules } from "../../rule.ts";
import { zerosLike } from "../steps.ts";
import { without } from "./steps.ts";

const { AvgPool, AvgPool3D, AvgPool3DGrad, AvgPoolGrad, FractionalAvgPoolGrad, FractionalMaxPoolGrad } = raw;
const { MaxPool3DGrad, MaxPool3DGradGrad, MaxPoolGrad, MaxPoolGradGrad, MaxPoolGradGradV2, Shape } = raw;
const { MaxPoolGradGradWithArgmax, MaxPoolGradV2, MaxPoolGradWithArgmax } = raw;

/**
 * The rule of an op that moves a gradient from the maxima to their places, or back: `opposite` moves it the
 * other way. A small change of `x` or `y` leaves the places as they are.
 */
function routing(opposite: typeof MaxPoolGrad): Rule {
  return ({ inputs: [x, y, , ...window], grads: [g], attrs }) => [
    () => zerosLike(x),
    () => zerosLike(y),
    () => opposite(x, y, g, ...window, without(attrs, "explicit_paddings", "TInput")),
  ];
}

/** The same where the places are given as indices. */
function routingByIndex(opposite: typeof MaxPoolGradWithArgmax): Rule {
  return ({ inputs: [x, , argmax], grads: [g], attrs }) => [
    () => zerosLike(x),
    () => opposite(x, g, argmax, attrs),
  ];
}

/** Pooling by mean and by maximum. */
export const pooling = (): Rules => ({
  AvgPool: ({ inputs: [x], grads: [g], attrs }) => [AvgPoolGrad(shapeOf(x), g, attrs)],
  AvgPool3D: ({ inputs: [x], grads: [g], attrs }) => [AvgPool3DGrad(shapeOf(x), g, attrs)],
  AvgPoolGrad: ({ grads: [g], attrs }) => [null, AvgPool(g, attrs)],
  AvgPool3DGrad: ({ grads: [g], attrs }) => [null, AvgPool3D(g, attrs)],

  MaxPool: ({ inputs: [x], outputs: [y], grads: [g], attrs }) => [MaxPoolGrad(x, y, g, attrs)],
  MaxPool3D: ({ inputs: [x], outputs: [y], grads: [g], attrs }) => [MaxPool3DGrad(x, y, g, attrs)],
  MaxPoolV2: ({ inputs: [x, size, strides], outputs: [y], grads: [g], attrs }) => [
    MaxPoolGradV2(x, y, g, size, strides, attrs),
  ],
  MaxPoolWithArgmax: ({ inputs: [x], outputs: [, argmax], grads: [g], attrs }) => [
    MaxPoolGradWithArgmax(x, g, argmax, attrs),
  ],
  MaxPoolGrad: routing(MaxPoolGradGrad),
  MaxPoolGradGrad: routing(MaxPoolGrad),
  MaxPoolGradV2: routing(MaxPoolGradGradV2),
  MaxPoolGradGradV2: routing(MaxPoolGradV2),
  MaxPool3DGrad: routing(MaxPool3DGradGrad),
  MaxPool3DGradGrad: routing(MaxPool3DGrad),
  MaxPoolGradWithArgmax: routingByIndex(MaxPoolGradGradWithArgmax),
  MaxPoolGradGradWithArgmax: routingByIndex(MaxPoolGradWithArgmax),

  FractionalAvgPool: ({ inputs: [x], outputs: [, rows, columns], grads: [g], attrs: { overlapping } }) => [
    FractionalAvgPoolGrad(staticShape(x) ?? Shape(x, { out_type: "int64" }), g, rows, columns, {
      overlapping,
    }),
  ],
  FractionalMaxPool: ({ inputs: [x], outputs: [y, rows, columns], grads: [g], attrs: { overlapping } }) => [
    FractionalMaxPoolGrad(x, y, g, rows, columns, { overlapping }),
  ],
});
