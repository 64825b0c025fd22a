import type { Tensor } from "../../tensor/tensor.ts";
import type { Batches } from "./batches.ts";
import type { CompiledStep } from "./compiled_step.ts";
import type { Resumable } from "./resume.ts";
import type { Batch } from "./rows.ts";
import { runGuarded, type Training, trainingStep } from "./step.ts";
import type { Reading } from "./totals.ts";

/** Takes a step's scores. It is awaited, and may say "stop". */
export type Report = (reading: Reading) => unknown;

/** The part of `fit` that depends on its strategy. As it stands, it is for one device. */
export class Trainer implements Resumable, Disposable {
  /** Whether this process writes the logs and the checkpoints. */
  readonly isChief: boolean = true;
  protected readonly training: Training;
  #step: CompiledStep | undefined;

  constructor(training: Training) {
    this.training = training;
  }

  /** Called once, with the number of epochs that a checkpoint had finished. */
  begin(_finished: number): void {}

  epoch(batches: Batches, report: Report): Promise<void> {
    return batches.epoch((batch, examples) => report(this.train(batch, examples)));
  }

  /** The sums of these numbers over all processes. */
  total(numbers: readonly number[]): readonly number[] {
    return numbers;
  }

  save(): Record<string, Tensor> {
    return {};
  }

  load(_read: (name: string) => Tensor | undefined): void {}

  protected train(batch: Batch, _examples: number): Reading {
    this.#step ??= trainingStep(this.training);
    return runGuarded(this.#step, batch, this.training.scorer);
  }

  [Symbol.dispose](): void {
    this.#step?.[Symbol.dispose]();
  }
}
