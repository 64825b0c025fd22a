/** Formulas for predictions of amounts. `t` is the label and `y` the prediction. */

import { checkNumber } from "../../base/ranges.ts";
import { l2Normalize } from "../../library/math/mod.ts";
import { raw } from "../../ops/raw.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { byElement, byRow, EPSILON, type Formula } from "./formula.ts";

/** The option of what works along one axis. */
export interface AxisOptions {
  /** The axis of the classes or features. The last by default. */
  axis?: number;
}

/** The options of `huber`. */
export interface HuberOptions {
  /** The error at which it turns from quadratic to linear. 1 by default. */
  delta?: number;
}

export const squaredError: Formula = byElement([], () => (t, y) => raw.SquaredDifference(y, t));

export const absoluteError: Formula = byElement([], () => (t, y) => y.sub(t).abs());

export const percentageError: Formula = byElement(
  [],
  () => (t, y) => y.sub(t).abs().div(t.abs().maximum(EPSILON)).mul(100),
);

const logOfCount = (x: Tensor) => raw.Log1p(x.maximum(EPSILON));

export const logarithmicError: Formula = byElement(
  [],
  () => (t, y) => raw.SquaredDifference(logOfCount(y), logOfCount(t)),
);

export const huber: Formula<HuberOptions> = byElement(["delta"], (options, attempt) => {
  const delta = checkNumber(attempt, "delta", options.delta ?? 1, "of at least 0");
  return (t, y) => {
    const error = y.sub(t).abs();
    const near = error.minimum(delta);
    return near.mul(error.sub(near.mul(0.5)));
  };
});

export const logCosh: Formula = byElement([], () => (t, y) => {
  const error = y.sub(t);
  return error.add(raw.Softplus(error.mul(-2))).sub(Math.LN2);
});

export const poisson: Formula = byElement([], () => (t, y) => y.sub(t.mul(y.add(EPSILON).log())));

export function cosine(sign: 1 | -1): Formula<AxisOptions> {
  return byRow(["axis"], ({ axis = -1 }) => {
    const unit = (x: Tensor) => l2Normalize(x, { axis, epsilon: EPSILON ** 2 });
    return (t, y) => unit(t).mul(unit(y)).sum(axis).mul(sign);
  });
}
