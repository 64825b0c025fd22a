import { checkChoice, checkInteger } from "../../base/options.ts";
import { checkRank } from "../../library/operands.ts";
import { raw } from "../../ops/raw.ts";
import type { Input } from "../../ops/types.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { denseLabels } from "../losses/labels.ts";
import { numbersOf, type WeightOptions, weightingOf, weightsFor } from "../losses/weighting.ts";
import { Metric, type MetricOptions } from "./metric.ts";

/** The options of {@link R2Score}. */
export interface R2ScoreOptions extends MetricOptions {
  /** How the outputs' scores are averaged: evenly by default. With null, there is a score for each. */
  classAggregation?: "uniform_average" | "variance_weighted_average" | null;
  /** The number of features, for the adjusted score. */
  numRegressors?: number;
}

/** The share of the labels' variance that the predictions explain. */
export class R2Score extends Metric {
  readonly #aggregation: R2ScoreOptions["classAggregation"];
  readonly #regressors: number;

  constructor(options: R2ScoreOptions = {}) {
    super(options, { name: "R2Score", direction: "max", options: ["classAggregation", "numRegressors"] });
    const { classAggregation = "uniform_average", numRegressors = 0 } = options;
    const choices = ["uniform_average", "variance_weighted_average", null] as const;
    this.#aggregation = checkChoice("create R2Score", "classAggregation", classAggregation, choices);
    this.#regressors = checkInteger("create R2Score", "numRegressors", numRegressors);
  }

  protected get rows(): number {
    return 5;
  }

  protected totalsOf(labels: Input, predictions: Input, options: WeightOptions): Tensor {
    const given = numbersOf(predictions, "float64");
    const y = given.rank === 1 ? given.expandDims(1) : given;
    checkRank(y, "the predictions", 2);
    const t = denseLabels(`update ${this.name}`, labels, y);
    const { weights, masks } = weightingOf(options, "float64");
    const w = weightsFor({ weights, masks }, y);
    const weighed = [t, t.square(), raw.SquaredDifference(t, y)].map((x) => raw.MulNoNan(x, w));
    return raw.Pack([weightsFor({ weights: [], masks }, y), w, ...weighed]).sum(1);
  }

  protected resultOf(totals: Tensor): Tensor {
    const [count, weight, sum, squares, errors] = totals.unstack() as unknown as [
      Tensor,
      Tensor,
      Tensor,
      Tensor,
      Tensor,
    ];
    const variation = squares.sub(sum.square().div(weight));
    const ratios = raw.Sub(1, errors.div(variation));
    const scores = raw.SelectV2(raw.IsInf(ratios), 0, ratios);
    const score =
      this.#aggregation === null
        ? scores
        : this.#aggregation === "uniform_average"
          ? scores.mean()
          : scores.mul(variation).sum().div(variation.sum());
    if (this.#regressors === 0) return score;
    // As in Keras, each output of each example is a sample. With too few of them, nothing is adjusted.
    const freedom = count.sum().sub(1);
    const adjusted = raw.Sub(1, raw.Sub(1, score).mul(freedom).div(freedom.sub(this.#regressors)));
    return adjusted.where(freedom.greater(this.#regressors), score);
  }
}
