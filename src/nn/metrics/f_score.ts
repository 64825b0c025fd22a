import { checkChoice } from "../../base/options.ts";
import { checkNumber } from "../../base/ranges.ts";
import { checkRank } from "../../library/operands.ts";
import { raw } from "../../ops/raw.ts";
import type { Input } from "../../ops/types.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { EPSILON } from "../losses/formula.ts";
import { denseLabels } from "../losses/labels.ts";
import { numbersOf, type WeightOptions, weightingOf, weightsFor } from "../losses/weighting.ts";
import { Metric, type MetricOptions } from "./metric.ts";

/** The options of {@link F1Score}. */
export interface F1ScoreOptions extends MetricOptions {
  /** One score of all decisions, the classes' mean, or that mean by their sizes. By default, a score for each class. */
  average?: "micro" | "macro" | "weighted" | null;
  /** A prediction above it says yes. By default, only the likeliest class does. */
  threshold?: number | null;
}

/** The harmonic mean of precision and recall, in which recall counts `beta` times as much. Labels are `[batch, classes]`. */
export class FBetaScore extends Metric {
  readonly #beta: number;
  readonly #average: F1ScoreOptions["average"];
  readonly #threshold: number | null;

  constructor(options: F1ScoreOptions & { beta?: number } = {}) {
    const isF1 = new.target === F1Score || new.target.prototype instanceof F1Score;
    const name = isF1 ? "F1Score" : "FBetaScore";
    super(options, { name, direction: "max", options: ["average", "threshold", ...(isF1 ? [] : ["beta"])] });
    const { beta = 1, average = null, threshold = null } = options;
    const attempt = `create ${name}`;
    this.#beta = checkNumber(attempt, "beta", beta, "above 0");
    this.#average = checkChoice(attempt, "average", average, [null, "micro", "macro", "weighted"] as const);
    this.#threshold = threshold === null ? null : checkNumber(attempt, "threshold", threshold, "from 0 to 1");
  }

  protected get rows(): number {
    return 3;
  }

  protected totalsOf(labels: Input, predictions: Input, options: WeightOptions): Tensor {
    const y = numbersOf(predictions, this.dtype);
    checkRank(y, "the predictions", 2);
    const saysYes =
      this.#threshold === null
        ? y.greaterEqual(y.max(-1, { keepDims: true })).logicalAnd(y.abs().greater(1e-9))
        : y.greater(this.#threshold);
    const predicted = saysYes.cast("float64") as Tensor;
    const actual = denseLabels(`update ${this.name}`, labels, predicted);
    const weights = weightsFor(weightingOf(options, "float64"), predicted);
    return raw
      .Pack([predicted.mul(actual), predicted, actual])
      .mul(weights)
      .sum(1);
  }

  protected resultOf(totals: Tensor): Tensor {
    const counts = this.#average === "micro" ? totals.sum(1) : totals;
    const [right, predicted, actual] = counts.unstack() as unknown as [Tensor, Tensor, Tensor];
    const over = (a: Tensor, b: Tensor) => a.div(b.add(EPSILON));
    const [precision, recall, square] = [over(right, predicted), over(right, actual), this.#beta ** 2];
    const scores = over(precision.mul(recall), precision.mul(square).add(recall)).mul(1 + square);
    if (this.#average === "weighted") return over(scores.mul(actual).sum(), actual.sum());
    return this.#average === "macro" ? scores.mean() : scores;
  }
}

/** The harmonic mean of precision and recall. Labels are `[batch, classes]`. */
export class F1Score extends FBetaScore {
  constructor(options: F1ScoreOptions = {}) {
    super(options);
  }
}
