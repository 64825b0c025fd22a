import { IndexedSlices } from "../../autodiff/indexed_slices.ts";
import { spread, usedRows } from "../../distribute/parallel/sparse.ts";
import { compile } from "../../function/compile.ts";
import { castTo } from "../../ops/cast.ts";
import { raw } from "../../ops/raw.ts";
import { type Composite, isComposite, partsOf, specOf } from "../../tensor/composite.ts";
import { tidy } from "../../tensor/scope.ts";
import { leavesOf } from "../../tensor/structure.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import type { Variable } from "../../variable/variable.ts";
import { workingDType } from "../optimizers/slots.ts";
import type { Batch } from "./batches.ts";
import { differentiate, type Learner } from "./step.ts";
import type { Task } from "./task.ts";
import type { Report } from "./trainer.ts";

/**
 * One replica's training step, in two halves with an all-reduce between them. Its contribution to the sum is
 * its number of examples and its scores, then its gradients, all weighted by that number.
 */
export class ReplicaStep implements Disposable {
  readonly #task: Task;
  readonly #learner: Learner;
  readonly #update = compile((sum: readonly Tensor[]) => this.#apply(sum));
  /** What the gradients in a contribution are for. */
  #layout: { variable: Variable; isSparse: boolean }[] = [];

  constructor(task: Task, learner: Learner) {
    this.#task = task;
    this.#learner = learner;
  }

  /** Traces a batch's contribution. */
  contribution(batch: Batch): Tensor[] {
    const { scores, gradients, variables } = differentiate(this.#task, this.#learner, batch);
    const examples = tracedExamples(batch);
    const weigh = (tensor: Tensor) => raw.Mul(tensor, castTo(examples, tensor.dtype));
    const contribution = [weigh(raw.ConcatV2([raw.Cast([1], { DstT: scores.dtype }), scores], 0))];
    this.#layout = [];
    for (const [i, gradient] of gradients.entries()) {
      if (gradient === null) continue;
      const variable = variables[i]!;
      const isSparse = gradient instanceof IndexedSlices;
      const [dense, ...uses] = isSparse ? spread(gradient) : [gradient as Tensor];
      contribution.push(weigh(castTo(dense, workingDType(variable))), ...uses);
      this.#layout.push({ variable, isSparse });
    }
    return contribution;
  }

  /** Takes the step that a sum of contributions stands for, if its loss is finite. False if it has no examples. */
  applySum(sum: readonly Tensor[], report: Report): boolean {
    const [examples = 0, ...totals] = sum[0]!.data() as Iterable<number>;
    if (examples === 0) return false;
    if (Number.isFinite(totals[0])) tidy(() => this.#update(sum));
    report(
      totals.map((total) => total / examples),
      examples,
    );
    return true;
  }

  #apply([scores, ...rest]: readonly Tensor[]): void {
    const examples = raw.GatherV2(scores!, 0, 0);
    let next = 0;
    const gradients = this.#layout.map(({ variable, isSparse }) => {
      const total = rest[next++]!;
      const mean = castTo(raw.RealDiv(total, castTo(examples, total.dtype)), variable.dtype);
      return isSparse ? usedRows(mean, rest[next++]!) : mean;
    });
    this.#learner.optimizer.apply(
      gradients,
      this.#layout.map(({ variable }) => variable),
    );
  }

  [Symbol.dispose](): void {
    this.#update.dispose();
  }
}

/** As `examplesIn`, for a batch whose size may not be known until it runs. */
function tracedExamples([x, labels]: Batch): Tensor {
  const leaves = leavesOf([labels, x], isComposite) as (Tensor | Composite)[];
  const sized = leaves.find(({ rank }) => rank !== 0);
  if (!isComposite(sized)) return sized ? raw.GatherV2(raw.Shape(sized), 0, 0) : raw.Identity(1);
  const [, rowSplits, denseShape] = partsOf(sized);
  return specOf(sized).kind === "sparse" ? raw.GatherV2(denseShape, 0, 0) : raw.Sub(raw.Size(rowSplits), 1);
}
