import { IndexedSlices } from "../../autodiff/indexed_slices.ts";
import { spread, usedRows } from "../../distribute/parallel/sparse.ts";
import { compile } from "../../function/compile.ts";
import { integersOf } from "../../library/operands.ts";
import { castTo } from "../../ops/cast.ts";
import { raw } from "../../ops/raw.ts";
import { tidy } from "../../tensor/scope.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import type { Variable } from "../../variable/variable.ts";
import { workingDType } from "../optimizers/slots.ts";
import { type Batch, tracedExamples } from "./rows.ts";
import type { Score } from "./scorer.ts";
import { differentiate, type Training } from "./step.ts";
import { lossOf, type Reading } from "./totals.ts";

/** Where a gradient is in a contribution, and with it its divisor and, if it is sparse, the uses of its rows. */
interface Place {
  readonly values: number;
  readonly divisor: number | undefined;
  readonly uses: number | undefined;
}

/**
 * One replica's training step, in two halves with an all-reduce between them. It contributes its scores, its
 * metrics' totals and its gradients. Each mean is multiplied by its divisor, so that the sums give the means
 * of the joined batch.
 */
export class ReplicaStep implements Disposable {
  readonly #training: Training;
  readonly #update = compile((sum: readonly Tensor[]) => this.#apply(sum));
  /** A variable has a gradient for each part of the loss that depends on it. */
  #places = new Map<Variable, Place[]>();
  /** For each score. */
  #isSum: boolean[] = [];

  constructor(training: Training) {
    this.#training = training;
  }

  /** Traces a batch's contribution. */
  contribution(batch: Batch): Tensor[] {
    const { scorer } = this.#training;
    const { pass, variables, parts } = differentiate(this.#training, batch, true);
    const examples = integersOf(tracedExamples(batch));
    const weigh = (x: Tensor, { divisor = examples }: Score) =>
      divisor ? x.mul(castTo(divisor, x.dtype)) : x;
    const scores = scorer.scores(pass);
    const sums = scores.map((score) => ({ ...score, value: weigh(castTo(score.value, "float64"), score) }));
    const contribution = scorer.reading(pass, sums);
    const send = (x: Tensor | null | undefined) => (x ? contribution.push(x) - 1 : undefined);
    this.#isSum = scores.map(({ divisor }) => divisor === null);
    this.#places = new Map(variables.map((variable) => [variable, []]));
    for (const part of parts) {
      const divisor = send(part.divisor === null ? null : castTo(part.divisor ?? examples, "float64"));
      for (const [i, gradient] of part.gradients.entries()) {
        if (gradient === null) continue;
        const [dense, uses] = gradient instanceof IndexedSlices ? spread(gradient) : [gradient];
        const values = send(weigh(castTo(dense, workingDType(variables[i]!)), part))!;
        this.#places.get(variables[i]!)!.push({ values, divisor, uses: send(uses) });
      }
    }
    return contribution;
  }

  /** Takes the step that a sum of contributions stands for, if its loss is finite. One of no examples has no scores. */
  applySum(sum: readonly Tensor[]): Reading | undefined {
    const { scorer } = this.#training;
    const [scalars, ...totals] = sum
      .slice(0, 1 + scorer.stateful.length)
      .map((x) => x.data() as Float64Array);
    const weights = scalars!.subarray(scorer.size);
    // The penalties are a mean over the examples.
    if (weights[scorer.losses.length] === 0) return undefined;
    for (const [at, weight] of weights.entries())
      if (!this.#isSum[at] && weight !== 0) scalars![at]! /= weight;
    if (Number.isFinite(lossOf(scorer, scalars!))) tidy(() => this.#update(sum));
    return [scalars!, ...totals];
  }

  #apply(sum: readonly Tensor[]): void {
    const meanAt = ({ values, divisor }: Place) =>
      divisor === undefined
        ? sum[values]!
        : raw.DivNoNan(sum[values], castTo(sum[divisor]!, sum[values]!.dtype));
    const gradients = [...this.#places].map(([{ dtype }, places]) => {
      if (places.length === 0) return null;
      const dense = castTo(raw.AddN(places.map(meanAt)), dtype);
      const isSparse = places.every(({ uses }) => uses !== undefined);
      return isSparse ? usedRows(dense, raw.AddN(places.map(({ uses }) => sum[uses!]))) : dense;
    });
    this.#training.learner.apply(gradients, [...this.#places.keys()]);
  }

  [Symbol.dispose](): void {
    this.#update.dispose();
  }
}
