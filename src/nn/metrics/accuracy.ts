/** The shares of predictions that are right. */

import { checkChoice, checkInteger } from "../../base/options.ts";
import { checkNumber } from "../../base/ranges.ts";
import { tensorOf } from "../../library/operands.ts";
import { castTo } from "../../ops/cast.ts";
import { raw } from "../../ops/raw.ts";
import type { Input } from "../../ops/types.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import type { Formula, Operands } from "../losses/formula.ts";
import { align, classLabels, classNumbers, denseLabels } from "../losses/labels.ts";
import { FormulaMean } from "./means.ts";
import type { MetricOptions } from "./metric.ts";

/** The options of `BinaryAccuracy`. */
export interface ThresholdOptions {
  /** A prediction above it says yes. 0.5 by default, and for logits give 0. */
  threshold?: number;
}

/** The options of `TopKCategoricalAccuracy`. */
export interface TopKOptions {
  /** How many of the likeliest classes count as right. 5 by default. */
  k?: number;
}

/** The options of `SparseTopKCategoricalAccuracy`. */
export interface SparseTopKOptions extends TopKOptions {
  /** Whether the predictions are classes, from the likeliest down, and not scores. */
  fromSortedIds?: boolean;
}

const hits = (hit: (operands: Operands) => Tensor): Formula => ({
  options: [],
  prepare: () => (operands) => ({ values: hit(operands) }),
});

const oneHotClasses = ({ attempt, labels, predictions }: Operands) =>
  denseLabels(attempt, labels, predictions).argMax(-1);
const sparseClasses = ({ attempt, labels, predictions }: Operands) =>
  castTo(classLabels(attempt, classNumbers(attempt, labels), predictions), "int64");

const equal = hits(({ attempt, labels, predictions: y }) => {
  // Integers are compared as such, and a fraction never equals one.
  const t = tensorOf(labels);
  const dtype =
    t.dtype === y.dtype || y.dtype === "string" ? y.dtype : y.dtype.includes("float") ? y.dtype : "float64";
  return raw.Equal(align(attempt, castTo(t, dtype), { outputs: y, isPerRow: false }), castTo(y, dtype));
});

const binary: Formula<ThresholdOptions> = {
  options: ["threshold"],
  prepare({ threshold = 0.5 }, attempt) {
    checkNumber(attempt, "threshold", threshold, "that is finite");
    return ({ labels, predictions: y }) => ({
      values: denseLabels(attempt, labels, y).equal(y.greater(threshold).cast(y.dtype)),
    });
  },
};

const likeliest = (classesOf: (operands: Operands) => Tensor) =>
  hits((operands) => raw.Equal(classesOf(operands), operands.predictions.argMax(-1)));

function topK(classesOf: (operands: Operands) => Tensor, options: string[]): Formula<SparseTopKOptions> {
  return {
    options,
    prepare({ k = 5, fromSortedIds = false }, attempt) {
      checkInteger(attempt, "k", k, [1]);
      checkChoice(attempt, "fromSortedIds", fromSortedIds, [true, false]);
      return (operands) => {
        const [t, y] = [classesOf(operands), operands.predictions];
        if (fromSortedIds)
          return { values: raw.Equal(t.expandDims(-1), y.slice(`..., :${k}`).cast("int64")).any(-1) };
        const rows = raw.Reshape(castTo(y, "float32"), [-1, y.dim(-1)]);
        return { values: raw.Reshape(raw.InTopKV2(rows, t.flatten(), k), raw.Shape(t)) };
      };
    },
  };
}

/** The share of predictions that equal their labels. */
export class Accuracy extends FormulaMean {
  constructor(options: MetricOptions = {}) {
    super(options, { name: "Accuracy", direction: "max" }, equal);
  }

  protected override accept(predictions: Input): Tensor {
    return tensorOf(predictions);
  }
}

/** The share of yes-or-no predictions that are on their label's side of the threshold. */
export class BinaryAccuracy extends FormulaMean<ThresholdOptions> {
  constructor(options: ThresholdOptions & MetricOptions = {}) {
    super(options, { name: "BinaryAccuracy", direction: "max" }, binary);
  }
}

/** The share of examples whose likeliest class is that of their one-hot label. */
export class CategoricalAccuracy extends FormulaMean {
  constructor(options: MetricOptions = {}) {
    super(options, { name: "CategoricalAccuracy", direction: "max" }, likeliest(oneHotClasses));
  }
}

/** The share of examples whose likeliest class is their label, a class number. */
export class SparseCategoricalAccuracy extends FormulaMean {
  constructor(options: MetricOptions = {}) {
    super(options, { name: "SparseCategoricalAccuracy", direction: "max" }, likeliest(sparseClasses));
  }
}

/** The share of examples whose one-hot label is among their `k` likeliest classes. */
export class TopKCategoricalAccuracy extends FormulaMean<TopKOptions> {
  constructor(options: TopKOptions & MetricOptions = {}) {
    super(options, { name: "TopKCategoricalAccuracy", direction: "max" }, topK(oneHotClasses, ["k"]));
  }
}

/** The share of examples whose label, a class number, is among their `k` likeliest classes. */
export class SparseTopKCategoricalAccuracy extends FormulaMean<SparseTopKOptions> {
  constructor(options: SparseTopKOptions & MetricOptions = {}) {
    super(
      options,
      { name: "SparseTopKCategoricalAccuracy", direction: "max" },
      topK(sparseClasses, ["k", "fromSortedIds"]),
    );
  }

  protected override accept(predictions: Input): Tensor {
    return tensorOf(predictions);
  }
}
