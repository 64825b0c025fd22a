/** Formulas that ask for a margin between right and wrong. `t` is the label and `y` the prediction. */

import { checkChoice } from "../../base/options.ts";
import { checkNumber } from "../../base/ranges.ts";
import { checkRank } from "../../library/operands.ts";
import { raw } from "../../ops/raw.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { byElement, byRow, type Formula } from "./formula.ts";
import { classLabels, classNumbers } from "./labels.ts";

/** Labels that are all 0 or 1 stand for -1 and 1. */
function shortfall(t: Tensor, y: Tensor): Tensor {
  const isBinary = t.equal(0).logicalOr(t.equal(1)).all();
  return raw.Sub(1, t.mul(2).sub(1).where(isBinary, t).mul(y)).maximum(0);
}

export const hinge: Formula = byElement([], () => shortfall);

export const squaredHinge: Formula = byElement([], () => (t, y) => shortfall(t, y).square());

export const categoricalHinge: Formula = byRow(
  [],
  () => (t, y) => raw.Sub(1, t).mul(y).max(-1).sub(t.mul(y).sum(-1)).add(1).maximum(0),
);

/** The options of `circle`. */
export interface CircleOptions {
  /** Scales the distances. 80 by default. */
  gamma?: number;
  /** The cosine distance within which a class should lie. 0.4 by default. */
  margin?: number;
  /** Whether an example is not paired with itself. True by default. */
  removeDiagonal?: boolean;
}

/** In place of -Infinity, whose gradient would be NaN in a row that has nothing else. */
const NO_PAIR = -1e30;

export const circle: Formula<CircleOptions> = {
  options: ["gamma", "margin", "removeDiagonal"],
  prepare({ gamma = 80, margin = 0.4, removeDiagonal = true }, attempt) {
    checkNumber(attempt, "gamma", gamma, "above 0");
    checkNumber(attempt, "margin", margin, "of at least 0");
    checkChoice(attempt, "removeDiagonal", removeDiagonal, [true, false]);
    return ({ labels, predictions: y }) => {
      checkRank(y, "the embeddings", 2);
      const t = classLabels(attempt, classNumbers(attempt, labels), y);
      const matches = (x: Tensor) => x.expandDims(1).equal(x);
      const same = matches(t);
      const positive = removeDiagonal
        ? same.logicalAnd(matches(raw.Range(0, raw.Size(t), 1)).logicalNot())
        : same;
      const distance = raw.Sub(1, y.matMul(y, { transposeB: true })).maximum(0);
      const pull = distance.add(margin).mul(distance.sub(margin));
      const push = raw
        .Sub(1 + margin, distance)
        .maximum(0)
        .mul(raw.Sub(1 - margin, distance));
      const worst = (x: Tensor, pairs: Tensor<"bool">) => x.mul(gamma).where(pairs, NO_PAIR).logSumExp(1);
      const values = raw.Softplus(worst(pull, positive).add(worst(push, same.logicalNot())));
      return { values, mask: values.greater(0) };
    };
  },
};
