import type { Batch, Batches } from "./batches.ts";
import type { CompiledStep } from "./compiled_step.ts";
import { type Learner, runGuarded, trainingStep } from "./step.ts";
import type { Task } from "./task.ts";

/** Takes a step's scores, and the number of examples that they are the means of. */
export type Report = (scores: ArrayLike<number>, examples: number) => void;

/** The part of `fit` that depends on its strategy. As it stands, it is for one device. */
export class Trainer implements Disposable {
  /** Whether this process writes the logs and the checkpoints. */
  readonly isChief: boolean = true;
  protected readonly task: Task;
  protected readonly learner: Learner;
  #step: CompiledStep | undefined;

  constructor(task: Task, learner: Learner) {
    this.task = task;
    this.learner = learner;
  }

  /** Called once, with the number of epochs that a checkpoint had finished. */
  begin(_finished: number): void {}

  epoch(batches: Batches, report: Report): Promise<void> {
    return batches.epoch((batch, examples) => report(this.#train(batch), examples));
  }

  /** The sums of these numbers over all processes. */
  total(numbers: readonly number[]): readonly number[] {
    return numbers;
  }

  #train(batch: Batch): ArrayLike<number> {
    this.#step ??= trainingStep(this.task, this.learner);
    return runGuarded(this.#step, batch);
  }

  [Symbol.dispose](): void {
    this.#step?.[Symbol.dispose]();
  }
}
