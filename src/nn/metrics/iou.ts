/** Intersection over union: for each class, what was both labelled and predicted, over what was either. */
import { cannot } from "../../../ffi/error.ts";
import { show } from "../../../meta/show.ts";
import { checkChoice, checkInteger } from "../../base/options.ts";
import { checkNumber } from "../../base/ranges.ts";
import { axesOf, tensorOf } from "../../library/operands.ts";
import { castTo } from "../../ops/cast.ts";
import { raw } from "../../ops/raw.ts";
import type { Input } from "../../ops/types.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { align } from "../losses/labels.ts";
import { numbersOf, type WeightOptions, weightingOf, weightsFor } from "../losses/weighting.ts";
import { Metric, type MetricOptions } from "./metric.ts";

/** The options of {@link MeanIoU}. */
export interface MeanIoUOptions extends MetricOptions {
  numClasses: number;
  /** A label, such as that of a border, whose pixels are left out. */
  ignoreClass?: number | null;
  /** Whether the labels are class numbers, and not one-hot. True by default. */
  sparseYTrue?: boolean;
  /** Whether the predictions are class numbers, and not scores. True by default, except in the one-hot metrics. */
  sparseYPred?: boolean;
  /** The axis of the classes, where there is one. The last by default. */
  axis?: number;
}

/** The options of {@link IoU}. */
export interface IoUOptions extends MeanIoUOptions {
  /** The classes to average over. */
  targetClassIds: readonly number[];
}

const COMMON = ["numClasses", "ignoreClass", "sparseYPred", "axis"];
const ONE_HOT = { sparseYTrue: false, sparseYPred: false };

/** The mean over those of some classes that have been labelled or predicted. */
export abstract class Overlap extends Metric {
  readonly #settings: Required<Omit<IoUOptions, keyof MetricOptions>>;

  protected constructor(
    options: Partial<IoUOptions>,
    name: string,
    known: string[],
    defaults: Partial<IoUOptions> = {},
  ) {
    super(options, { name, direction: "max", options: known });
    const attempt = `create ${name}`;
    const numClasses = checkInteger(
      attempt,
      "numClasses",
      options.numClasses ?? defaults.numClasses,
      [1, 1e7],
    );
    const targets = known.includes("targetClassIds")
      ? (options.targetClassIds ?? defaults.targetClassIds)
      : axesOf(numClasses);
    if (!Array.isArray(targets) || targets.length === 0)
      throw cannot(attempt, `targetClassIds must be an array of classes, not ${show(targets)}`);
    const flag = (key: "sparseYTrue" | "sparseYPred") =>
      checkChoice(attempt, key, options[key] ?? defaults[key] ?? true, [true, false]);
    const { ignoreClass = null, axis = -1 } = options;
    this.#settings = {
      numClasses,
      targetClassIds: targets.map((id) => checkInteger(attempt, "a target class", id, [0, numClasses - 1])),
      ignoreClass:
        ignoreClass === null ? null : checkInteger(attempt, "ignoreClass", ignoreClass, [-(2 ** 31)]),
      sparseYTrue: flag("sparseYTrue"),
      sparseYPred: flag("sparseYPred"),
      axis,
    };
  }

  protected get rows(): number {
    return 2;
  }

  protected totalsOf(labels: Input, predictions: Input, options: WeightOptions): Tensor {
    const { numClasses, ignoreClass, sparseYTrue, sparseYPred, axis } = this.#settings;
    const classes = (x: Input, isSparse: boolean): Tensor =>
      isSparse ? castTo(tensorOf(x), "int64") : tensorOf(x).argMax(axis);
    const y = classes(predictions, sparseYPred);
    const t = align(`update ${this.name}`, classes(labels, sparseYTrue), { outputs: y, isPerRow: false });
    // As in Keras, what is no class is left out, such as the 255 that marks borders.
    const isClass = (x: Tensor) => x.greaterEqual(0).logicalAnd(x.less(numClasses));
    const counts = isClass(t)
      .logicalAnd(isClass(y))
      .logicalAnd(t.notEqual(ignoreClass ?? -1));
    const weights = weightsFor(weightingOf(options, "float64"), y.cast("float64"));
    const byClass = (ids: Tensor, where: Tensor<"bool">) =>
      raw.UnsortedSegmentSum(weights, ids.where(where, -1), numClasses);
    const both = byClass(t, counts.logicalAnd(t.equal(y)));
    return raw.Pack([both, byClass(t, counts).add(byClass(y, counts)).sub(both)]);
  }

  protected resultOf(totals: Tensor): Tensor {
    const { numClasses, targetClassIds } = this.#settings;
    const chosen = totals.broadcastTo([2, numClasses]).gather(targetClassIds, 1);
    const [both, either] = [chosen.slice("0"), chosen.slice("1")];
    return raw.DivNoNan(raw.DivNoNan(both, either).sum(), either.greater(0).cast("float64").sum());
  }
}

/** The mean intersection over union of the target classes. */
export class IoU extends Overlap {
  constructor(options: IoUOptions) {
    super(options, "IoU", [...COMMON, "sparseYTrue", "targetClassIds"]);
  }
}

/** The mean intersection over union of all classes. */
export class MeanIoU extends Overlap {
  constructor(options: MeanIoUOptions) {
    super(options, "MeanIoU", [...COMMON, "sparseYTrue"]);
  }
}

/** `IoU` for one-hot labels and scores. */
export class OneHotIoU extends Overlap {
  constructor(options: Omit<IoUOptions, "sparseYTrue">) {
    super(options, "OneHotIoU", [...COMMON, "targetClassIds"], ONE_HOT);
  }
}

/** `MeanIoU` for one-hot labels and scores. */
export class OneHotMeanIoU extends Overlap {
  constructor(options: Omit<MeanIoUOptions, "sparseYTrue">) {
    super(options, "OneHotMeanIoU", COMMON, ONE_HOT);
  }
}

/** `IoU` of the classes 0 and 1, where a prediction from `threshold` up, by default 0.5, is class 1. */
export class BinaryIoU extends Overlap {
  readonly #threshold: number;

  constructor(options: MetricOptions & { targetClassIds?: readonly number[]; threshold?: number } = {}) {
    super(options, "BinaryIoU", ["targetClassIds", "threshold"], { numClasses: 2, targetClassIds: [0, 1] });
    this.#threshold = checkNumber(
      "create BinaryIoU",
      "threshold",
      options.threshold ?? 0.5,
      "that is finite",
    );
  }

  protected override totalsOf(labels: Input, predictions: Input, options: WeightOptions): Tensor {
    return super.totalsOf(labels, numbersOf(predictions, this.dtype).greaterEqual(this.#threshold), options);
  }
}
