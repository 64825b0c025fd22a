/** Learning rates that change with the step. */

import { invalid } from "../../../ffi/error.ts";
import { show } from "../../../meta/show.ts";
import { checkInteger, refuseStray } from "../../base/options.ts";
import { checkNumber } from "../../base/ranges.ts";
import { castTo } from "../../ops/cast.ts";
import { raw } from "../../ops/raw.ts";
import type { Input } from "../../ops/types.ts";
import { asTensor } from "../../tensor/convert.ts";
import { tidy } from "../../tensor/scope.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { Settings } from "./settings.ts";

const { AddV2, Cos, Floor, Greater, Less, Minimum, Mul, Pow, RealDiv, SelectV2, Sub } = raw;

/** The rate, from the number of steps taken so far. It is traced with the step, so it computes with ops. */
export type Schedule = (step: Tensor<"float32">) => Input;

/** A schedule that also takes a plain number, as for a plot. */
export type Curve = (step: Input) => Tensor<"float64">;

function curve(formula: (step: Tensor) => Tensor): Curve {
  return (step) =>
    tidy(() =>
      formula(castTo(asTensor(step, "follow a schedule", "float64"), "float64")),
    ) as Tensor<"float64">;
}

/**
 * Falls by a factor of `decayRate` in every `decaySteps`: smoothly, or as a `staircase`.
 *
 * @example
 * ```ts
 * tf.optimizers.schedules.exponential(0.1, { decaySteps: 100, decayRate: 0.5 })(200).item(); // 0.025
 * ```
 */
export function exponential(
  initial: number,
  options: { decaySteps: number; decayRate: number; staircase?: boolean },
): Curve {
  const attempt = "create an exponential schedule";
  checkNumber(attempt, "the initial rate", initial, "of at least 0");
  const settings = new Settings(attempt, options, ["decaySteps", "decayRate", "staircase"]);
  const decaySteps = settings.number("decaySteps", "above 0");
  const decayRate = settings.number("decayRate", "of at least 0");
  const staircase = settings.flag("staircase");
  return curve((step) => {
    const periods = RealDiv(step, decaySteps);
    return Mul(initial, Pow(decayRate, staircase ? Floor(periods) : periods));
  });
}

/**
 * Rises in a line from 0 to `peak` over `warmupSteps`, then falls along half a cosine, over `decaySteps`
 * more, to `alpha * peak`, and stays there.
 *
 * @example
 * ```ts
 * tf.optimizers.schedules.cosine(0.1, { warmupSteps: 10, decaySteps: 100 })(60).item(); // 0.05
 * ```
 */
export function cosine(
  peak: number,
  options: { decaySteps: number; warmupSteps?: number; alpha?: number },
): Curve {
  const attempt = "create a cosine schedule";
  checkNumber(attempt, "the peak rate", peak, "of at least 0");
  const settings = new Settings(attempt, options, ["decaySteps", "warmupSteps", "alpha"]);
  const decaySteps = settings.number("decaySteps", "above 0");
  const warmupSteps = settings.number("warmupSteps", "of at least 0", 0);
  const floor = peak * settings.number("alpha", "from 0 to 1", 0);
  return curve((step) => {
    const angle = Mul(Minimum(Sub(step, warmupSteps), decaySteps), Math.PI / decaySteps);
    const falling = AddV2(floor, Mul(AddV2(1, Cos(angle)), (peak - floor) / 2));
    return warmupSteps ? SelectV2(Less(step, warmupSteps), Mul(step, peak / warmupSteps), falling) : falling;
  });
}

/**
 * `rates[i]` up to and including step `boundaries[i]`, and the last rate after them all.
 *
 * @example
 * ```ts
 * tf.optimizers.schedules.piecewise([100, 200], [0.1, 0.01, 0.001])(101).item(); // 0.01
 * ```
 */
export function piecewise(boundaries: readonly number[], rates: readonly number[], ...extra: []): Curve {
  refuseStray("make a piecewise schedule", [boundaries, rates], extra);
  const attempt = "create a piecewise schedule";
  if (!Array.isArray(boundaries) || !Array.isArray(rates) || rates.length !== boundaries.length + 1) {
    throw invalid(
      `Cannot ${attempt}: it takes boundaries and one more rate than those, not ${show(boundaries)} and ${show(rates)}`,
    );
  }
  const steps = Float64Array.from(boundaries, (boundary, i) =>
    checkInteger(attempt, `boundaries[${i}]`, boundary, [i > 0 ? boundaries[i - 1] + 1 : 0]),
  );
  const table = Float64Array.from(rates, (rate, i) =>
    checkNumber(attempt, `rates[${i}]`, rate, "of at least 0"),
  );
  return curve((step) => {
    const passed = castTo(Greater(raw.ExpandDims(step, -1), steps), "int32");
    return raw.GatherV2(table, raw.Sum(passed, -1), 0);
  });
}
