import { cannot, restate } from "../../../ffi/error.ts";
import { show, showShape } from "../../../meta/show.ts";
import { checkChoice, checkInteger, checkOptions, refuseStray } from "../../base/options.ts";
import { refuse } from "../../library/define.ts";
import { castTo } from "../../ops/cast.ts";
import { raw } from "../../ops/raw.ts";
import type { Input } from "../../ops/types.ts";
import { compatibleShapes } from "../../tensor/convert.ts";
import { tidy } from "../../tensor/scope.ts";
import { partialShapeOf, type Tensor } from "../../tensor/tensor.ts";
import { allowingUnknownSizes } from "../../tensor/unknown_sizes.ts";
import type { HasVariables } from "../../variable/stateful.ts";
import { Variable } from "../../variable/variable.ts";
import { WEIGHT_OPTIONS, type WeightOptions } from "../losses/weighting.ts";

/** The options that every metric has. */
export interface MetricOptions {
  /** What errors call it. By default, its class's name. */
  name?: string;
  /** That of its result, float32 by default. Its totals are float64, so that long epochs lose nothing. */
  dtype?: "float32" | "float64";
}

/** Which way a score improves. */
export type Direction = "min" | "max";

/** What a kind of metric tells the base class. */
export interface MetricKind {
  readonly name: string;
  /** Its options besides those of every metric. */
  readonly options?: readonly string[];
  readonly direction?: Direction | undefined;
}

/** For `fit`, which adds up the totals of the batches itself, over all devices and workers. */
export const BATCH_TOTALS: unique symbol = Symbol("batchTotals");
export const SET_TOTALS: unique symbol = Symbol("setTotals");

/** Running totals in a Variable, and the result that follows from them. */
export abstract class Tally implements HasVariables, Disposable {
  readonly name: string;
  readonly dtype: "float32" | "float64";
  /** Whether lower or higher is better, where that is known. Early stopping goes by it. */
  readonly direction: Direction | undefined;
  /** A matrix. It has one column of zeros until the first update tells how many there are. */
  #totals: Variable<"float64"> | undefined;

  protected constructor(options: MetricOptions, kind: MetricKind) {
    const attempt = `create ${kind.name}`;
    checkOptions(attempt, options, [...(kind.options ?? []), "name", "dtype"]);
    const { name = kind.name, dtype = "float32" } = options;
    if (typeof name !== "string") throw cannot(attempt, `name must be a string, not ${show(name)}`);
    this.name = name;
    this.dtype = checkChoice(attempt, "dtype", dtype, ["float32", "float64"] as const);
    this.direction = kind.direction;
  }

  /** How many rows its totals have. */
  protected abstract get rows(): number;

  /** The result for these totals, which are float64 `[rows, columns]`. */
  protected abstract resultOf(totals: Tensor): Tensor;

  /** The result of all updates since the last reset. With `workers`, which must all call it, that of them all. */
  result(options: { workers?: { allReduce(totals: Tensor): Tensor } } = {}): Tensor<"float32" | "float64"> {
    checkOptions(`read ${this.name}`, options, ["workers"]);
    return this.guarded("read", () => {
      const own = this.#variable.read();
      return castTo(this.resultOf(options.workers?.allReduce(own) ?? own), this.dtype);
    }) as Tensor<"float32">;
  }

  /** Forgets all updates. */
  reset(...extra: []): void {
    refuseStray(`reset ${this.name}`, [], extra);
    this.#variable.assign(this.#zeros() as never);
  }

  /** Its one Variable, "totals", for a checkpoint. */
  namedVariables(): Map<string, Variable> {
    return new Map([["totals", this.#variable]]);
  }

  dispose(): void {
    this.#variable.dispose();
  }

  [Symbol.dispose](): void {
    this.dispose();
  }

  /** @internal */
  [SET_TOTALS](totals: Float64Array): void {
    tidy(() => void this.#variable.assign(raw.Reshape(totals, [this.rows, -1]) as Tensor<"float64">));
  }

  /** @internal */
  protected add(totals: Tensor): void {
    this.#variable.assign(this.#variable.read().add(totals as Tensor<"float64">));
  }

  /** @internal Runs as a library function does. */
  protected guarded<T>(verb: string, body: () => T): T {
    try {
      return allowingUnknownSizes(() => tidy(body));
    } catch (error) {
      throw restate(error, `${verb} ${this.name}`);
    }
  }

  get #variable(): Variable<"float64"> {
    const rows = checkInteger(`use ${this.name}`, "its rows", this.rows, [1]);
    this.#totals ??= new Variable(this.#zeros() as never, {
      name: `${this.name}/totals`,
      dtype: "float64",
      shape: [rows, -1],
      trainable: false,
    });
    return this.#totals;
  }

  #zeros(): number[][] {
    return Array.from({ length: this.rows }, () => [0]);
  }
}

/**
 * The base of metrics. Each batch gives totals that add up, so the result is the same however the examples are
 * split into batches, devices or workers. For one of your own, define `rows`, `totalsOf` and `resultOf`.
 *
 * @example
 * ```ts
 * using recall = new tf.metrics.Recall();
 * recall.update([1, 1], [0.9, 0.2]);
 * recall.update([1, 0, 1], [0.8, 0.1, 0.7]);
 * recall.result().item(); // 0.75
 * ```
 */
export abstract class Metric extends Tally {
  constructor(options: MetricOptions = {}, kind: MetricKind = { name: new.target.name }) {
    super(options, kind);
    if (new.target === Metric) throw cannot("create Metric", "choose one, such as new tf.metrics.AUC()");
  }

  /** What a batch adds to the totals: `[rows]`, or `[rows, columns]` with a column for each class or output. */
  protected abstract totalsOf(labels: Input, predictions: Input, options: WeightOptions): Tensor;

  /** Takes in a batch, eagerly or inside `tf.compile`. */
  update(labels: Input, predictions: Input, options: WeightOptions = {}, ...extra: []): void {
    refuseStray(`update ${this.name}`, [labels, predictions, options], extra);
    checkOptions(`update ${this.name}`, options, WEIGHT_OPTIONS);
    this.guarded("update", () => this.add(this[BATCH_TOTALS](labels, predictions, options)));
  }

  /** @internal */
  [BATCH_TOTALS](labels: Input, predictions: Input, options: WeightOptions): Tensor {
    return this.guarded("update", () => {
      if (labels == null || predictions == null) refuse("it needs labels, and then predictions");
      const given = castTo(this.totalsOf(labels, predictions, options), "float64");
      const totals = given.rank === 1 ? given.expandDims(1) : given;
      if (compatibleShapes(partialShapeOf(totals), [this.rows, -1])) return totals;
      return refuse(`its totals have shape ${showShape(given.shape)}, and must have ${this.rows} rows`);
    });
  }
}
