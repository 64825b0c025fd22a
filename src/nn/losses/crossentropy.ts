/** Formulas for predictions of classes. `t` is the label and `y` the prediction. */

import { checkChoice, checkInteger } from "../../base/options.ts";
import { checkNumber } from "../../base/ranges.ts";
import { refuse } from "../../library/define.ts";
import { sparseSoftmaxCrossEntropyWithLogits } from "../../library/nn/cross_entropy.ts";
import { ctcLoss } from "../../library/nn/ctc.ts";
import { axesOf, axisOf, checkRank, integersOf, knownRank, tensorOf } from "../../library/operands.ts";
import { castTo } from "../../ops/cast.ts";
import { raw } from "../../ops/raw.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { byElement, byRow, EPSILON, type Formula } from "./formula.ts";
import { classLabels, classNumbers } from "./labels.ts";
import type { AxisOptions } from "./regression.ts";

/** The options of the cross-entropies whose labels are probabilities. */
export interface CrossentropyOptions extends AxisOptions {
  /** Whether the predictions have yet to go through a sigmoid or a softmax. That is the more exact way. */
  fromLogits?: boolean;
  /** The share of each label that is spread evenly over the classes. 0 by default. */
  labelSmoothing?: number;
}

/** The options of `sparseCategoricalCrossentropy`. */
export interface SparseCrossentropyOptions extends Omit<CrossentropyOptions, "labelSmoothing"> {
  /** A label, such as that of padding, whose examples are left out. */
  ignoreClass?: number | null;
}

/** The options of `categoricalFocalCrossentropy`. */
export interface FocalOptions extends CrossentropyOptions {
  /** The weight of all classes, or of each. 0.25 by default. */
  alpha?: number | readonly number[];
  /** The higher, the less that easy examples count. 2 by default. */
  gamma?: number;
}

/** The options of `binaryFocalCrossentropy`. */
export interface BinaryFocalOptions extends FocalOptions {
  /** Whether class 1 is weighed by `alpha`, and class 0 by `1 - alpha`. */
  applyClassBalancing?: boolean;
  alpha?: number;
}

const OPTIONS = ["fromLogits", "labelSmoothing", "axis"];
const FOCAL_OPTIONS = [...OPTIONS, "alpha", "gamma"];

function settingsOf(options: FocalOptions, attempt: string) {
  const { fromLogits = false, labelSmoothing = 0, axis = -1, gamma = 2 } = options;
  checkChoice(attempt, "fromLogits", fromLogits, [true, false]);
  checkNumber(attempt, "labelSmoothing", labelSmoothing, "from 0 to 1");
  checkNumber(attempt, "gamma", gamma, "of at least 0");
  const smooth = (t: Tensor, classes: number | Tensor) => {
    if (labelSmoothing === 0) return t;
    const share = raw.RealDiv(labelSmoothing, castTo(integersOf(classes), t.dtype));
    return t.mul(1 - labelSmoothing).add(share);
  };
  return { fromLogits, axis, gamma, smooth };
}

const clipped = (p: Tensor) => p.clip(EPSILON, 1 - EPSILON);
const normalized = (p: Tensor, axis: number) => clipped(p.div(p.sum(axis, { keepDims: true })));
const complement = (p: Tensor) => raw.Sub(1, p);

function binaryOfProbabilities(t: Tensor, y: Tensor): Tensor {
  const p = clipped(y);
  return t
    .mul(p.log())
    .add(complement(t).mul(complement(p).log()))
    .neg();
}

export const binary: Formula<CrossentropyOptions> = {
  undoes: "sigmoid",
  ...byElement(OPTIONS, (options, attempt) => {
    const { fromLogits, smooth } = settingsOf(options, attempt);
    return (labels, y) => {
      const t = smooth(labels, 2);
      if (!fromLogits) return binaryOfProbabilities(t, y);
      return raw.MulNoNan(raw.Softplus(y.neg()), t).add(raw.MulNoNan(raw.Softplus(y), complement(t)));
    };
  }),
};

export const binaryFocal: Formula<BinaryFocalOptions> = byElement(
  [...FOCAL_OPTIONS, "applyClassBalancing"],
  (options, attempt) => {
    const { fromLogits, gamma, smooth } = settingsOf(options, attempt);
    const alpha = checkNumber(attempt, "alpha", options.alpha ?? 0.25, "from 0 to 1");
    const balances = checkChoice(attempt, "applyClassBalancing", options.applyClassBalancing ?? false, [
      true,
      false,
    ]);
    return (labels, y) => {
      const [t, p] = [smooth(labels, 2), fromLogits ? y.sigmoid() : y];
      const missed = t.mul(complement(p)).add(complement(t).mul(p));
      // Below a gamma of 1, the slope at 0 is infinite.
      const focal = missed
        .maximum(EPSILON ** 2)
        .pow(gamma)
        .mul(binaryOfProbabilities(t, p));
      return balances ? focal.mul(t.mul(alpha).add(complement(t).mul(1 - alpha))) : focal;
    };
  },
);

export const categorical: Formula<CrossentropyOptions> = {
  undoes: "softmax",
  ...byRow(OPTIONS, (options, attempt) => {
    const { fromLogits, axis, smooth } = settingsOf(options, attempt);
    return (t, y) => {
      const logs = fromLogits ? y.logSoftmax(axis) : normalized(y, axis).log();
      // A class that is ruled out by a logit of -Infinity adds nothing, where a plain product would add NaN.
      return raw
        .MulNoNan(logs, smooth(t, y.dim(axis)))
        .sum(axis)
        .neg();
    };
  }),
};

export const categoricalFocal: Formula<FocalOptions> = byRow(FOCAL_OPTIONS, (options, attempt) => {
  const { fromLogits, axis, gamma, smooth } = settingsOf(options, attempt);
  const alpha = [options.alpha ?? 0.25]
    .flat()
    .map((each) => checkNumber(attempt, "alpha", each, "of at least 0"));
  return (t, y) => {
    const classes = y.dim(axis);
    if (alpha.length !== 1 && typeof classes === "number" && alpha.length !== classes)
      refuse(`alpha has ${alpha.length} weights, and there are ${classes} classes`);
    const p = normalized(fromLogits ? y.softmax(axis) : y, axis);
    const along = axesOf(knownRank(y)).map((at) => (at === axisOf(y, axis) ? -1 : 1));
    const weights = complement(p).pow(gamma).mul(tensorOf(alpha, y.dtype).reshape(along));
    return weights.mul(smooth(t, classes)).mul(p.log()).sum(axis).neg();
  };
});

export const sparseCategorical: Formula<SparseCrossentropyOptions> = {
  options: ["fromLogits", "ignoreClass", "axis"],
  undoes: "softmax",
  prepare(options, attempt) {
    const { fromLogits, axis } = settingsOf(options, attempt);
    const { ignoreClass } = options;
    if (ignoreClass != null) checkInteger(attempt, "ignoreClass", ignoreClass, [-(2 ** 31)]);
    return ({ labels, predictions }) => {
      let [t, y] = [classNumbers(attempt, labels), predictions];
      if (axis !== -1) {
        const at = axisOf(y, axis);
        if (t.rank === y.rank) t = t.squeeze(at);
        y = y.transpose([...axesOf(knownRank(y)).filter((other) => other !== at), at]);
      }
      t = classLabels(attempt, t, y);
      const lossOf = (classes: Tensor, y: Tensor) =>
        sparseSoftmaxCrossEntropyWithLogits(classes as Tensor<"int64">, fromLogits ? y : clipped(y).log());
      if (ignoreClass == null) return { values: lossOf(t, y) };
      const mask = t.notEqual(ignoreClass);
      return { values: lossOf(t.where(mask, 0), y.where(mask.expandDims(-1), 0)), mask };
    };
  },
};

/** The options of `categoricalGeneralizedCrossEntropy`. */
export interface GeneralizedOptions {
  /** Near 0 it is the cross-entropy, and near 1 the absolute error. 0.5 by default. */
  q?: number;
}

export const generalized: Formula<GeneralizedOptions> = {
  options: ["q"],
  prepare({ q = 0.5 }, attempt) {
    checkNumber(attempt, "q", q, "between 0 and 1");
    return ({ labels, predictions: y }) => {
      const classes = classLabels(attempt, classNumbers(attempt, labels), y);
      const p = y.gather(classes as Tensor<"int64">, knownRank(y) - 1, { batchDims: knownRank(y) - 1 });
      return { values: complement(p.pow(q)).div(q) };
    };
  },
};

export const klDivergence: Formula = byRow([], () => (labels, y) => {
  const t = labels.clip(EPSILON, 1);
  return t.mul(t.div(y.clip(EPSILON, 1)).log()).sum(-1);
});

export const ctc: Formula = {
  options: [],
  prepare:
    (_, attempt) =>
    ({ labels, predictions: y }) => {
      const t = classNumbers(attempt, labels) as Tensor<"int64">;
      checkRank(t, "the labels", 2);
      checkRank(y, "the logits", 3);
      const lengths = t.notEqual(0).cast("int32").sum(-1);
      const steps = integersOf(y.dim(1)).broadcastTo(raw.Shape(lengths)) as Tensor<"int32">;
      return { values: ctcLoss(t, y, lengths, steps, { logitsTimeMajor: false }) };
    },
};
