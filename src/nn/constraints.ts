/** Limits on weights, which hold after each update. Every export here is a member of `tf.nn.constraints`. */
import { checkOptions, refuseStray } from "../base/options.ts";
import { checkNumber } from "../base/ranges.ts";
import { tidy } from "../tensor/scope.ts";
import type { Tensor } from "../tensor/tensor.ts";
import { type Axes, checkAxes } from "./base/axes.ts";
import type { Constraint } from "./base/penalties.ts";

const ATTEMPT = "create a constraint";

/** Keeps weights from falling below 0. */
export function nonNeg(...stray: never[]): Constraint {
  refuseStray(ATTEMPT, [], stray);
  return (weight) => weight.maximum(0);
}

/** Keeps the length along `axis`, by default 0, to at most `maxValue`, by default 2. */
export function maxNorm(options: { maxValue?: number; axis?: Axes } = {}): Constraint {
  checkOptions(ATTEMPT, options, ["maxValue", "axis"]);
  return minMaxNorm({ axis: options.axis, maxValue: options.maxValue ?? 2 });
}

/** Keeps the length along `axis`, by default 0, at 1. */
export function unitNorm(options: { axis?: Axes } = {}): Constraint {
  checkOptions(ATTEMPT, options, ["axis"]);
  return minMaxNorm({ axis: options.axis, minValue: 1 });
}

/** Moves the length along `axis` into a range, by default from 0 to 1. A `rate` below 1 goes part of the way. */
export function minMaxNorm(
  options: { minValue?: number; maxValue?: number; rate?: number; axis?: Axes } = {},
): Constraint {
  checkOptions(ATTEMPT, options, ["minValue", "maxValue", "rate", "axis"]);
  const most = checkNumber(ATTEMPT, "maxValue", options.maxValue ?? 1, "of at least 0");
  const least = checkNumber(ATTEMPT, "minValue", options.minValue ?? 0, "of at least 0");
  checkNumber(ATTEMPT, "maxValue - minValue", most - least, "of at least 0");
  const rate = checkNumber(ATTEMPT, "rate", options.rate ?? 1, "from 0 to 1");
  const axes = checkAxes(ATTEMPT, "axis", options.axis ?? 0);
  return (weight: Tensor) =>
    tidy(() => {
      const length = weight.square().sum(axes, { keepDims: true }).sqrt();
      const wanted = length
        .maximum(least)
        .minimum(most)
        .mul(rate)
        .add(length.mul(1 - rate));
      return weight.mul(wanted.div(length.add(1e-7)));
    });
}
