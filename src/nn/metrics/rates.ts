/** Metrics of the yes-or-no decisions at given thresholds, or at the best of many. */

import { checkInteger } from "../../base/options.ts";
import { checkNumber } from "../../base/ranges.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import {
  type Confusion,
  ConfusionMetric,
  evenThresholds,
  precision,
  recall,
  specificity,
  thresholdsOf,
} from "./confusion.ts";
import type { Direction, MetricOptions } from "./metric.ts";

/** The options of `TruePositives` and the like. */
export interface CountOptions extends MetricOptions {
  /** A prediction above one says yes. 0.5 by default. Several give a result for each. */
  thresholds?: number | readonly number[] | null;
}

/** The options of `Precision` and `Recall`. */
export interface RateOptions extends CountOptions {
  /** Only this many of an example's likeliest classes can say yes. With no thresholds, they all do. */
  topK?: number | null;
  /** The one class, along the last axis, to measure. */
  classId?: number | null;
}

/** The options of `PrecisionAtRecall` and the like. */
export interface BestOptions extends MetricOptions, Pick<RateOptions, "classId"> {
  /** How many thresholds to try, from 0 to 1. 200 by default. */
  numThresholds?: number;
}

type Rate = (confusion: Confusion) => Tensor;

/** A count or a rate at each of the thresholds. */
export abstract class AtThresholds extends ConfusionMetric {
  readonly #rate: Rate;

  protected constructor(
    options: RateOptions,
    name: string,
    direction: Direction,
    rate: Rate,
    more: string[] = [],
  ) {
    super(options, { name, direction, options: ["thresholds", ...more] }, (attempt) => ({
      thresholds: thresholdsOf(attempt, options.thresholds) ?? [options.topK == null ? 0.5 : -Infinity],
    }));
    this.#rate = rate;
  }

  protected resultOf(totals: Tensor): Tensor {
    return this.#rate(this.confusionOf(totals)).slice(this.thresholds.length === 1 ? "0, 0" : ":, 0");
  }
}

/** The best of one rate, over the thresholds at which another is high enough. */
export abstract class BestRate extends ConfusionMetric {
  readonly #best: Rate;

  protected constructor(options: BestOptions, name: string, rate: Rate, [option, bounded]: [string, Rate]) {
    super(options, { name, direction: "max", options: [option, "numThresholds", "classId"] }, (attempt) => {
      const count = checkInteger(attempt, "numThresholds", options.numThresholds ?? 200, [1, 1e6]);
      return count === 1 ? { thresholds: [0.5] } : { thresholds: evenThresholds(count), clips: true };
    });
    const least = checkNumber(`create ${name}`, option, Reflect.get(options, option), "from 0 to 1");
    this.#best = (confusion) =>
      rate(confusion).where(bounded(confusion).cast("float32").greaterEqual(least), 0).max();
  }

  protected resultOf(totals: Tensor): Tensor {
    return this.#best(this.confusionOf(totals));
  }
}

/** How many predictions rightly said yes. */
export class TruePositives extends AtThresholds {
  constructor(options: CountOptions = {}) {
    super(options, "TruePositives", "max", ({ tp }) => tp);
  }
}

/** How many predictions rightly said no. */
export class TrueNegatives extends AtThresholds {
  constructor(options: CountOptions = {}) {
    super(options, "TrueNegatives", "max", ({ tn }) => tn);
  }
}

/** How many predictions wrongly said yes. */
export class FalsePositives extends AtThresholds {
  constructor(options: CountOptions = {}) {
    super(options, "FalsePositives", "min", ({ fp }) => fp);
  }
}

/** How many predictions wrongly said no. */
export class FalseNegatives extends AtThresholds {
  constructor(options: CountOptions = {}) {
    super(options, "FalseNegatives", "min", ({ fn }) => fn);
  }
}

/** The share of the predictions of yes that were right. */
export class Precision extends AtThresholds {
  constructor(options: RateOptions = {}) {
    super(options, "Precision", "max", precision, ["topK", "classId"]);
  }
}

/** The share of the labels of yes that were predicted. */
export class Recall extends AtThresholds {
  constructor(options: RateOptions = {}) {
    super(options, "Recall", "max", recall, ["topK", "classId"]);
  }
}

/** The best precision of any threshold that reaches the given recall. */
export class PrecisionAtRecall extends BestRate {
  constructor(options: BestOptions & { recall: number }) {
    super(options, "PrecisionAtRecall", precision, ["recall", recall]);
  }
}

/** The best recall of any threshold that reaches the given precision. */
export class RecallAtPrecision extends BestRate {
  constructor(options: BestOptions & { precision: number }) {
    super(options, "RecallAtPrecision", recall, ["precision", precision]);
  }
}

/** The best sensitivity of any threshold that reaches the given specificity. */
export class SensitivityAtSpecificity extends BestRate {
  constructor(options: BestOptions & { specificity: number }) {
    super(options, "SensitivityAtSpecificity", recall, ["specificity", specificity]);
  }
}

/** The best specificity of any threshold that reaches the given sensitivity. */
export class SpecificityAtSensitivity extends BestRate {
  constructor(options: BestOptions & { sensitivity: number }) {
    super(options, "SpecificityAtSensitivity", specificity, ["sensitivity", recall]);
  }
}
