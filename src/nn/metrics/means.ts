/** Metrics that are a weighted mean, or a sum, of values. */
import { cannot } from "../../../ffi/error.ts";
import { show } from "../../../meta/show.ts";
import { checkOptions, refuseStray } from "../../base/options.ts";
import { sizeOf } from "../../graph/sizes.ts";
import { integersOf, tensorOf } from "../../library/operands.ts";
import { castTo } from "../../ops/cast.ts";
import { raw } from "../../ops/raw.ts";
import type { Input } from "../../ops/types.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { exampleValues, type Formula, type Values } from "../losses/formula.ts";
import {
  numbersOf,
  rankOfWeighting,
  WEIGHT_OPTIONS,
  type Weighting,
  type WeightOptions,
  weightingOf,
  weightsFor,
} from "../losses/weighting.ts";
import { Metric, type MetricKind, type MetricOptions, Tally } from "./metric.ts";

const float64 = (size: number | Tensor) => castTo(integersOf(size), "float64");

/** The weighted sum of the values, and the sum of the weights. */
function sums(values: Tensor, weighting: Weighting): Tensor {
  if (weighting.weights.length + weighting.masks.length === 0)
    return raw.Pack([values.sum(), float64(sizeOf(values))]);
  const weights = weightsFor(weighting, values);
  return raw.Pack([raw.MulNoNan(values, weights).sum(), weights.sum()]);
}

/** Each example counts the same, however many values it has. Under a mask each value does, or padding would matter. */
function meanTotals(given: Values, { weights, masks }: Weighting): Tensor {
  const values = castTo(exampleValues(given), "float64");
  const weighting = { weights, masks: given.mask ? [...masks, given.mask] : masks };
  // As in Keras, a single weight is that of the batch as a whole.
  if (weights.length > 0 && weighting.masks.length === 0 && weights.every(({ rank }) => rank === 0))
    return sums(values.mean(), weighting);
  const totals = sums(values, weighting);
  if (weighting.masks.length > 0 || (values.rank ?? 0) < 2) return totals;
  return raw.DivNoNan(totals, raw.DivNoNan(float64(sizeOf(values)), float64(values.dim(0))));
}

export function meanOf(totals: Tensor): Tensor {
  return raw.DivNoNan(totals.slice("0, 0"), totals.slice("1, 0"));
}

/** The mean of a formula over all examples. */
export abstract class FormulaMean<Options extends object = object> extends Metric {
  readonly #compute: ReturnType<Formula["prepare"]>;

  protected constructor(options: Options & MetricOptions, kind: MetricKind, formula: Formula<Options>) {
    super(options, { ...kind, options: formula.options });
    this.#compute = formula.prepare(options, `create ${kind.name}`);
  }

  protected get rows(): number {
    return 2;
  }

  protected totalsOf(labels: Input, predictions: Input, options: WeightOptions): Tensor {
    const weighting = weightingOf(options, "float64");
    const keptAxes = Math.max(1, rankOfWeighting(weighting));
    const operands = {
      attempt: `update ${this.name}`,
      labels,
      predictions: this.accept(predictions),
      keptAxes,
    };
    return meanTotals(this.#compute(operands), weighting);
  }

  protected accept(predictions: Input): Tensor {
    const y = tensorOf(predictions);
    return y.dtype === "float64" ? y : numbersOf(predictions, this.dtype);
  }

  protected resultOf(totals: Tensor): Tensor {
    return meanOf(totals);
  }
}

/** The mean of a function of your own, which gives a value for each example. */
export class MeanMetricWrapper extends Metric {
  readonly #fn: (labels: Tensor, predictions: Tensor) => Tensor;

  constructor(options: MetricOptions & { fn(labels: Tensor, predictions: Tensor): Tensor }) {
    super(options, { name: "MeanMetricWrapper", options: ["fn"] });
    if (typeof options.fn !== "function")
      throw cannot("create MeanMetricWrapper", `fn must be a function, not ${show(options.fn)}`);
    this.#fn = options.fn;
  }

  protected get rows(): number {
    return 2;
  }

  protected totalsOf(labels: Input, predictions: Input, options: WeightOptions): Tensor {
    const y = tensorOf(predictions);
    const given = tensorOf(this.#fn(tensorOf(labels), y));
    // A batch's mean counts once for each of its examples.
    const values = given.rank === 0 && y.rank ? raw.BroadcastTo(given, [y.dim(0)]) : given;
    return this.guarded("update", () => meanTotals({ values }, weightingOf(options, "float64")));
  }

  protected resultOf(totals: Tensor): Tensor {
    return meanOf(totals);
  }
}

/** A tally of plain values, such as the losses of a loop of your own. */
export abstract class ValueTally extends Tally {
  protected get rows(): number {
    return 2;
  }

  protected abstract totalsOf(values: Tensor, options: WeightOptions): Tensor;

  /** Takes in values, eagerly or inside `tf.compile`. */
  update(values: Input, options: WeightOptions = {}, ...extra: []): void {
    refuseStray(`update ${this.name}`, [values, options], extra);
    checkOptions(`update ${this.name}`, options, WEIGHT_OPTIONS);
    this.guarded("update", () =>
      this.add(this.totalsOf(numbersOf(values, "float64"), options).expandDims(1)),
    );
  }
}

/** The weighted mean of values, such as the losses of a loop of your own. */
export class Mean extends ValueTally {
  constructor(options: MetricOptions = {}) {
    super(options, { name: "Mean" });
  }

  protected totalsOf(values: Tensor, options: WeightOptions): Tensor {
    return meanTotals({ values }, weightingOf(options, "float64"));
  }

  protected resultOf(totals: Tensor): Tensor {
    return meanOf(totals);
  }
}

/** The weighted sum of values. */
export class Sum extends ValueTally {
  constructor(options: MetricOptions = {}) {
    super(options, { name: "Sum" });
  }

  protected totalsOf(values: Tensor, options: WeightOptions): Tensor {
    return sums(values, weightingOf(options, "float64"));
  }

  protected resultOf(totals: Tensor): Tensor {
    return totals.slice("0, 0");
  }
}
