/** Formulas for segmentation. `t` is the label and `y` the prediction. */

import { checkNumber } from "../../base/ranges.ts";
import { raw } from "../../ops/raw.ts";
import { byRow, EPSILON, type Formula } from "./formula.ts";

/** The options of `dice`. */
export interface DiceOptions {
  /** The axes of one region. By default all, so that the batch is one. */
  axis?: number | readonly number[] | null;
}

/** The options of `tversky`. */
export interface TverskyOptions extends DiceOptions {
  /** The weight of what is labelled and not predicted. 0.5 by default. */
  alpha?: number;
  /** The weight of what is predicted and not labelled. 0.5 by default. */
  beta?: number;
}

export const dice: Formula<DiceOptions> = byRow(
  ["axis"],
  ({ axis }) =>
    (t, y) =>
      raw.Sub(1, t.mul(y).sum(axis).mul(2).div(t.add(y).sum(axis).add(EPSILON))),
);

export const tversky: Formula<TverskyOptions> = byRow(
  ["axis", "alpha", "beta"],
  ({ axis, alpha = 0.5, beta = 0.5 }, attempt) => {
    checkNumber(attempt, "alpha", alpha, "of at least 0");
    checkNumber(attempt, "beta", beta, "of at least 0");
    return (t, y) => {
      const both = t.mul(y);
      const union = both.add(t.sub(both).mul(alpha)).add(y.sub(both).mul(beta));
      return raw.Sub(1, both.sum(axis).div(union.sum(axis).add(EPSILON)));
    };
  },
);
