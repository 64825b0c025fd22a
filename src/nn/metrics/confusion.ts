/** Counts of right and wrong yes-or-no decisions, at any number of thresholds for the price of one. */
import { cannot } from "../../../ffi/error.ts";
import { checkInteger } from "../../base/options.ts";
import { checkNumber } from "../../base/ranges.ts";
import { times } from "../../graph/sizes.ts";
import { refuse } from "../../library/define.ts";
import { checkRank, tensorOf } from "../../library/operands.ts";
import { raw } from "../../ops/raw.ts";
import type { Input } from "../../ops/types.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { denseLabels } from "../losses/labels.ts";
import { numbersOf, type WeightOptions, weightingOf, weightsFor } from "../losses/weighting.ts";
import { Metric, type MetricKind, type MetricOptions } from "./metric.ts";

/** True and false positives and negatives, each `[thresholds, labels]`. */
export type Confusion = Record<"tp" | "fp" | "tn" | "fn", Tensor>;

const share = (part: Tensor, rest: Tensor) => raw.DivNoNan(part, part.add(rest));
export const precision = ({ tp, fp }: Confusion): Tensor => share(tp, fp);
export const recall = ({ tp, fn }: Confusion): Tensor => share(tp, fn);
export const specificity = ({ tn, fp }: Confusion): Tensor => share(tn, fp);
export const fallout = ({ tn, fp }: Confusion): Tensor => share(fp, tn);

export function evenThresholds(count: number): number[] {
  return Array.from({ length: count }, (_, i) => i / (count - 1));
}

export function thresholdsOf(
  attempt: string,
  given: number | readonly number[] | null | undefined,
): number[] | undefined {
  if (given == null) return undefined;
  const thresholds = [given].flat().map((each) => checkNumber(attempt, "a threshold", each, "from 0 to 1"));
  if (thresholds.length === 0) throw cannot(attempt, "thresholds is empty");
  return thresholds;
}

export interface Counting {
  readonly thresholds: readonly number[];
  /** Whether predictions are first brought within 0 and 1. */
  readonly clips?: boolean;
  readonly fromLogits?: boolean;
  /** Whether each label, along the last axis, is counted apart. */
  readonly byLabel?: boolean;
  readonly labelCount?: number | undefined;
  readonly labelWeights?: readonly number[] | undefined;
}

interface Selection {
  readonly topK?: number | null;
  readonly classId?: number | null;
}

/** Its totals are a histogram of the negatives and one of the positives, by how many thresholds they exceed. */
export abstract class ConfusionMetric extends Metric {
  readonly thresholds: readonly number[];
  readonly #sorted: number[];
  readonly #counting: Counting;
  readonly #selection: Selection;

  protected constructor(
    options: MetricOptions & Selection,
    kind: MetricKind,
    counting: (attempt: string) => Counting,
  ) {
    super(options, kind);
    const attempt = `create ${kind.name}`;
    const { topK = null, classId = null } = options;
    if (topK !== null) checkInteger(attempt, "topK", topK, [1]);
    if (classId !== null) checkInteger(attempt, "classId", classId);
    this.#selection = { topK, classId };
    this.#counting = counting(attempt);
    this.thresholds = Object.freeze([...this.#counting.thresholds]);
    this.#sorted = [...this.thresholds].sort((a, b) => a - b);
  }

  protected get rows(): number {
    return 2 * (this.thresholds.length + 1);
  }

  protected totalsOf(labels: Input, predictions: Input, options: WeightOptions): Tensor {
    const { clips, fromLogits, byLabel, labelCount, labelWeights } = this.#counting;
    let y = numbersOf(predictions, this.dtype);
    if (byLabel) checkRank(y, "the predictions", 2);
    const width = labelCount === undefined ? undefined : y.dim(-1);
    if (typeof width === "number" && width !== labelCount)
      refuse(`it is for ${labelCount} labels, and the predictions have ${width}`);
    let t = denseLabels(`update ${this.name}`, labels, y).notEqual(0).cast("int32") as Tensor;
    let weights = weightsFor(weightingOf(options, "float64"), y.cast("float64"));
    if (labelWeights) weights = weights.mul(labelWeights);
    if (fromLogits) y = y.sigmoid();
    [t, y, weights] = this.#select(t, y, weights);
    if (clips) y = y.clip(0, 1);
    const exceeded = raw.LowerBound(tensorOf([this.#sorted], y.dtype), y.reshape([1, -1]));
    const bins = t.mul(this.rows / 2).add(raw.Reshape(exceeded, raw.Shape(t)));
    if (!byLabel) return raw.UnsortedSegmentSum(weights, bins, this.rows);
    const count = y.dim(1);
    const cells = bins.mul(count).add(raw.Range(0, count, 1, { Tidx: "int32" }));
    return raw.Reshape(raw.UnsortedSegmentSum(weights, cells, times(this.rows, count)), [this.rows, count]);
  }

  #select(t: Tensor, given: Tensor, weights: Tensor): [Tensor, Tensor, Tensor] {
    const { topK, classId } = this.#selection;
    let y = given;
    if (topK != null) {
      const [, best] = raw.TopKV2(y, topK);
      y = y.where(raw.OneHot(best, y.dim(-1), true, false).any(-2), -Infinity);
    }
    if (classId == null) return [t, y, weights];
    checkRank(y, "with classId, the predictions", 2, Infinity);
    return [t.gather(classId, -1), y.gather(classId, -1), weights.gather(classId, -1)];
  }

  protected confusionOf(totals: Tensor): Confusion {
    const [negatives, positives] = totals.split(2);
    const places = new Map(this.#sorted.map((threshold, at) => [threshold, at]));
    const order = this.thresholds.map((threshold) => places.get(threshold)!);
    const upTo = (counts: Tensor) => counts.cumsum(0).gather(order);
    const above = (counts: Tensor) => counts.cumsum(0, { reverse: true, exclusive: true }).gather(order);
    return { tp: above(positives), fp: above(negatives), tn: upTo(negatives), fn: upTo(positives) };
  }
}
