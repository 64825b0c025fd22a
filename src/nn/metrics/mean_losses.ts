/** The metrics that are the mean of a loss, or of a measure of agreement. */
import type { Tensor } from "../../tensor/tensor.ts";
import * as entropy from "../losses/crossentropy.ts";
import * as margin from "../losses/margin.ts";
import * as regression from "../losses/regression.ts";
import { concordance, pearson } from "./correlation.ts";
import { FormulaMean, meanOf } from "./means.ts";
import type { MetricOptions } from "./metric.ts";

/** `tf.losses.meanSquaredError` over all examples. */
export class MeanSquaredError extends FormulaMean {
  constructor(options: MetricOptions = {}) {
    super(options, { name: "MeanSquaredError", direction: "min" }, regression.squaredError);
  }
}

/** `tf.losses.meanAbsoluteError` over all examples. */
export class MeanAbsoluteError extends FormulaMean {
  constructor(options: MetricOptions = {}) {
    super(options, { name: "MeanAbsoluteError", direction: "min" }, regression.absoluteError);
  }
}

/** `tf.losses.meanAbsolutePercentageError` over all examples. */
export class MeanAbsolutePercentageError extends FormulaMean {
  constructor(options: MetricOptions = {}) {
    super(options, { name: "MeanAbsolutePercentageError", direction: "min" }, regression.percentageError);
  }
}

/** `tf.losses.meanSquaredLogarithmicError` over all examples. */
export class MeanSquaredLogarithmicError extends FormulaMean {
  constructor(options: MetricOptions = {}) {
    super(options, { name: "MeanSquaredLogarithmicError", direction: "min" }, regression.logarithmicError);
  }
}

/** `tf.losses.logCosh` over all examples. */
export class LogCoshError extends FormulaMean {
  constructor(options: MetricOptions = {}) {
    super(options, { name: "LogCoshError", direction: "min" }, regression.logCosh);
  }
}

/** `tf.losses.poisson` over all examples. */
export class Poisson extends FormulaMean {
  constructor(options: MetricOptions = {}) {
    super(options, { name: "Poisson", direction: "min" }, regression.poisson);
  }
}

/** `tf.losses.binaryCrossentropy` over all examples. */
export class BinaryCrossentropy extends FormulaMean<entropy.CrossentropyOptions> {
  constructor(options: entropy.CrossentropyOptions & MetricOptions = {}) {
    super(options, { name: "BinaryCrossentropy", direction: "min" }, entropy.binary);
  }
}

/** `tf.losses.categoricalCrossentropy` over all examples. */
export class CategoricalCrossentropy extends FormulaMean<entropy.CrossentropyOptions> {
  constructor(options: entropy.CrossentropyOptions & MetricOptions = {}) {
    super(options, { name: "CategoricalCrossentropy", direction: "min" }, entropy.categorical);
  }
}

/** `tf.losses.sparseCategoricalCrossentropy` over all examples. */
export class SparseCategoricalCrossentropy extends FormulaMean<entropy.SparseCrossentropyOptions> {
  constructor(options: entropy.SparseCrossentropyOptions & MetricOptions = {}) {
    super(options, { name: "SparseCategoricalCrossentropy", direction: "min" }, entropy.sparseCategorical);
  }
}

/** `tf.losses.klDivergence` over all examples. */
export class KLDivergence extends FormulaMean {
  constructor(options: MetricOptions = {}) {
    super(options, { name: "KLDivergence", direction: "min" }, entropy.klDivergence);
  }
}

/** `tf.losses.hinge` over all examples. */
export class Hinge extends FormulaMean {
  constructor(options: MetricOptions = {}) {
    super(options, { name: "Hinge", direction: "min" }, margin.hinge);
  }
}

/** `tf.losses.squaredHinge` over all examples. */
export class SquaredHinge extends FormulaMean {
  constructor(options: MetricOptions = {}) {
    super(options, { name: "SquaredHinge", direction: "min" }, margin.squaredHinge);
  }
}

/** `tf.losses.categoricalHinge` over all examples. */
export class CategoricalHinge extends FormulaMean {
  constructor(options: MetricOptions = {}) {
    super(options, { name: "CategoricalHinge", direction: "min" }, margin.categoricalHinge);
  }
}

/** The root of the mean squared error of all examples. */
export class RootMeanSquaredError extends FormulaMean {
  constructor(options: MetricOptions = {}) {
    super(options, { name: "RootMeanSquaredError", direction: "min" }, regression.squaredError);
  }

  protected override resultOf(totals: Tensor): Tensor {
    return meanOf(totals).sqrt();
  }
}

/** The mean cosine of the angle between label and prediction. */
export class CosineSimilarity extends FormulaMean<regression.AxisOptions> {
  constructor(options: regression.AxisOptions & MetricOptions = {}) {
    super(options, { name: "CosineSimilarity", direction: "max" }, regression.cosine(1));
  }
}

/** The mean of each example's correlation between labels and predictions. */
export class PearsonCorrelation extends FormulaMean<regression.AxisOptions> {
  constructor(options: regression.AxisOptions & MetricOptions = {}) {
    super(options, { name: "PearsonCorrelation", direction: "max" }, pearson);
  }
}

/** As `PearsonCorrelation`, but a difference in mean or scale counts against it too. */
export class ConcordanceCorrelation extends FormulaMean<regression.AxisOptions> {
  constructor(options: regression.AxisOptions & MetricOptions = {}) {
    super(options, { name: "ConcordanceCorrelation", direction: "max" }, concordance);
  }
}
