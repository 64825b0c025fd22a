import { cannot } from "../../../ffi/error.ts";
import { checkChoice, checkInteger } from "../../base/options.ts";
import { checkNumber } from "../../base/ranges.ts";
import { raw } from "../../ops/raw.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { EPSILON } from "../losses/formula.ts";
import {
  type Confusion,
  ConfusionMetric,
  type Counting,
  evenThresholds,
  fallout,
  precision,
  recall,
  thresholdsOf,
} from "./confusion.ts";
import type { MetricOptions } from "./metric.ts";

/** The options of {@link AUC}. */
export interface AUCOptions extends MetricOptions {
  /** How many points of the curve are taken, evenly from 0 to 1. 200 by default. */
  numThresholds?: number;
  /** The points to take instead. */
  thresholds?: readonly number[] | null;
  /** Recall against false positives, as by default, precision against recall, or the gains in those. */
  curve?: "ROC" | "PR" | "PRGAIN";
  /** Between two points: a line, as by default, the lower of them, or the higher. */
  summationMethod?: "interpolation" | "minoring" | "majoring";
  /** Whether each label of `[batch, labels]` has its own curve, and their areas are averaged. */
  multiLabel?: boolean;
  /** How many labels there must be, with `multiLabel`. */
  numLabels?: number | null;
  /** The weight of each label, along the last axis. */
  labelWeights?: readonly number[] | null;
  /** Whether the predictions have yet to go through a sigmoid. */
  fromLogits?: boolean;
}

const OPTIONS = [
  "numThresholds",
  "thresholds",
  "curve",
  "summationMethod",
  "multiLabel",
  "numLabels",
  "labelWeights",
  "fromLogits",
];

const first = (x: Tensor) => x.slice(":-1");
const second = (x: Tensor) => x.slice("1:");
const drop = (x: Tensor) => first(x).sub(second(x));

const CURVES = {
  ROC: (counts) => [fallout(counts), recall(counts)],
  PR: (counts) => [recall(counts), precision(counts)],
  PRGAIN: ({ tp, fp, tn, fn }) => {
    const odds = raw.DivNoNan(tp.add(fn), tn.add(fp));
    const gain = (errors: Tensor) => raw.Sub(1, odds.mul(raw.DivNoNan(errors, tp)));
    return [gain(fn).where(tp.notEqual(0), 0).maximum(0), gain(fp)];
  },
} satisfies Record<string, (counts: Confusion) => [x: Tensor, y: Tensor]>;

const HEIGHTS = {
  interpolation: (a, b) => a.add(b).div(2),
  minoring: (a, b) => a.minimum(b),
  majoring: (a, b) => a.maximum(b),
} satisfies Record<string, (a: Tensor, b: Tensor) => Tensor>;

/** Between two thresholds it is the counts that change linearly, and not the precision (Davis and Goadrich, 2006). */
function precisionRecallStrips({ tp, fp, fn }: Confusion): Tensor {
  const predicted = tp.add(fp);
  const slope = raw.DivNoNan(drop(tp), drop(predicted));
  const intercept = second(tp).sub(slope.mul(second(predicted)));
  const growth = first(predicted).div(second(predicted)).where(second(predicted).greater(0), 1);
  return raw.DivNoNan(slope.mul(drop(tp).add(intercept.mul(growth.log()))), second(tp.add(fn)));
}

function countingOf(attempt: string, options: AUCOptions): Counting {
  const { numThresholds = 200, multiLabel = false, fromLogits = false, numLabels } = options;
  checkChoice(attempt, "multiLabel", multiLabel, [true, false]);
  checkChoice(attempt, "fromLogits", fromLogits, [true, false]);
  const labelWeights = options.labelWeights == null ? undefined : [options.labelWeights].flat();
  for (const weight of labelWeights ?? []) checkNumber(attempt, "a label's weight", weight, "of at least 0");
  if (numLabels != null) {
    checkInteger(attempt, "numLabels", numLabels, [1]);
    if (!multiLabel) throw cannot(attempt, "numLabels is for multiLabel, which is not set");
    if (labelWeights && labelWeights.length !== numLabels)
      throw cannot(attempt, `there are ${numLabels} labels, and ${labelWeights.length} labelWeights`);
  }
  const inner =
    thresholdsOf(attempt, options.thresholds)?.sort((a, b) => a - b) ??
    evenThresholds(checkInteger(attempt, "numThresholds", numThresholds, [2, 1e6])).slice(1, -1);
  return {
    thresholds: [-EPSILON, ...inner, 1 + EPSILON],
    clips: true,
    fromLogits,
    byLabel: multiLabel,
    labelCount: numLabels ?? labelWeights?.length,
    labelWeights: multiLabel ? undefined : labelWeights,
  };
}

/**
 * The area under the ROC curve, or the precision-recall curve, of yes-or-no predictions.
 *
 * @example
 * ```ts
 * using auc = new tf.metrics.AUC();
 * auc.update([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8]);
 * auc.result().item(); // 0.75
 * ```
 */
export class AUC extends ConfusionMetric {
  readonly #strips: (counts: Confusion) => Tensor;
  readonly #areaWeights: readonly number[] | undefined;

  constructor(options: AUCOptions = {}) {
    super(options, { name: "AUC", direction: "max", options: OPTIONS }, (attempt) =>
      countingOf(attempt, options),
    );
    const pick = <T>(name: "curve" | "summationMethod", table: Record<string, T>): T => {
      const names = Object.keys(table);
      const given = options[name] ?? names[0];
      const spelled = names.find((each) => each.toLowerCase() === String(given).toLowerCase()) ?? given;
      return table[checkChoice("create AUC", name, spelled, names)]!;
    };
    const [curve, height] = [pick("curve", CURVES), pick("summationMethod", HEIGHTS)];
    this.#strips =
      curve === CURVES.PR && height === HEIGHTS.interpolation
        ? precisionRecallStrips
        : (counts) => {
            const [x, y] = curve(counts);
            return drop(x).mul(height(first(y), second(y)));
          };
    this.#areaWeights = options.multiLabel ? options.labelWeights?.slice() : undefined;
  }

  protected resultOf(totals: Tensor): Tensor {
    const areas = this.#strips(this.confusionOf(totals)).sum(0);
    const weights = this.#areaWeights;
    if (!weights) return areas.mean();
    return raw.DivNoNan(
      areas.mul(weights).sum(),
      weights.reduce((a, b) => a + b, 0),
    );
  }
}
