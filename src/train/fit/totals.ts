import { SET_TOTALS } from "../../nn/metrics/metric.ts";
import type { Scorer } from "./scorer.ts";
import type { Scores } from "./types.ts";

/** The numbers of `Scorer.reading`. */
export type Reading = readonly ArrayLike<number>[];

/** The loss that was minimised, from a scorer's scalars. */
export function lossOf({ losses }: Scorer, values: ArrayLike<number>): number {
  let loss = values[losses.length]!;
  for (let at = 0; at < losses.length; at++) loss += losses[at]!.factor * values[at]!;
  return loss;
}

/** The scores over a number of batches, which are the same however the examples are split. */
export class Totals {
  batches = 0;
  readonly #scorer: Scorer;
  /** The weighted sums of the scalars, and then the sums of their weights. */
  readonly #sums: Float64Array;
  readonly #metrics: Float64Array[] = [];

  constructor(scorer: Scorer) {
    this.#scorer = scorer;
    this.#sums = new Float64Array(2 * scorer.size);
  }

  add(reading: Reading): this {
    const [sums, scalars, size] = [this.#sums, reading[0]!, this.#scorer.size];
    for (let at = 0; at < size; at++) {
      sums[at]! += scalars[at]! * scalars[size + at]!;
      sums[size + at]! += scalars[size + at]!;
    }
    for (let metric = 1; metric < reading.length; metric++) {
      const added = reading[metric]!;
      this.#metrics[metric - 1] ??= new Float64Array(added.length);
      const totals = this.#metrics[metric - 1]!;
      if (totals.length !== added.length) throw this.#scorer.changedWidth(metric - 1);
      for (let at = 0; at < totals.length; at++) totals[at]! += added[at]!;
    }
    this.batches++;
    return this;
  }

  /** Takes in the examples of other processes. `total` sums numbers over them all. */
  pool(total: (numbers: readonly number[]) => readonly number[]): this {
    for (const sums of [this.#sums, ...this.#metrics]) sums.set(total([...sums]));
    return this;
  }

  /** It leaves each stateful metric with its totals. */
  get scores(): Scores<string> {
    const { losses, metrics, functions, stateful, size } = this.#scorer;
    const means = this.#sums.slice(0, size).map((sum, at) => {
      const weight = this.#sums[size + at]!;
      return weight === 0 && this.batches > 0 ? 0 : sum / weight;
    });
    const scores: Record<string, unknown> = { loss: 0 };
    for (const [at, { name }] of losses.entries()) scores[name] = means[at];
    scores.loss = lossOf(this.#scorer, means);
    for (const { name } of metrics) scores[name] = Number.NaN;
    for (const [at, { name }] of functions.entries()) scores[name] = means[losses.length + 1 + at];
    for (const [at, totals] of this.#metrics.entries()) {
      const { name, measure } = stateful[at]!;
      measure[SET_TOTALS](totals);
      using result = measure.result();
      scores[name] = result.size === 1 ? result.item() : [...result.data()];
    }
    return scores as Scores<string>;
  }
}
