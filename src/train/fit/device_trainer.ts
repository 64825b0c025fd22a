import { invalid } from "../../../ffi/error.ts";
import { showShape } from "../../../meta/show.ts";
import { type MultiDevice, sumOverDevices } from "../../distribute/parallel/multi_device.ts";
import { raw } from "../../ops/raw.ts";
import { tidy } from "../../tensor/scope.ts";
import { leavesOf, withLeaves } from "../../tensor/structure.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import type { Batch, Batches } from "./batches.ts";
import { CompiledStep } from "./compiled_step.ts";
import { Shares } from "./shares.ts";
import type { Learner } from "./step.ts";
import type { Task } from "./task.ts";
import { type Report, Trainer } from "./trainer.ts";

/** Splits each batch over the devices of this process. */
export class DeviceTrainer extends Trainer {
  readonly #strategy: MultiDevice;
  readonly #shares = new Shares(this.task, this.learner);
  /** By the number of devices in use: one that got no example would have a mean of NaN. */
  readonly #steps = new Map<number, CompiledStep<Tensor[]>>();

  constructor(task: Task, learner: Learner, strategy: MultiDevice) {
    if (task.xla)
      throw invalid(`Cannot ${task.attempt}: XLA compiles for one device. Leave out xla, or the MultiDevice`);
    super(task, learner);
    this.#strategy = strategy;
  }

  override epoch(batches: Batches, report: Report): Promise<void> {
    return batches.epoch((batch, examples) =>
      tidy(() => {
        const count = Math.min(this.#strategy.size, examples);
        const parts = count === 1 ? [batch] : this.#split(batch, examples, count);
        this.#shares.settle(this.#stepFor(count).call(parts), report);
      }),
    );
  }

  #stepFor(count: number): CompiledStep<Tensor[]> {
    const trainingStep = (parts: readonly unknown[]) =>
      sumOverDevices(
        this.#strategy,
        parts.map((part) => () => this.#shares.of(part as Batch)),
      );
    if (!this.#steps.has(count)) this.#steps.set(count, new CompiledStep(trainingStep, false));
    return this.#steps.get(count)!;
  }

  /** The sizes of the parts differ by one at most. Each gets the batch's scalars. */
  #split(batch: Batch, examples: number, count: number): unknown[] {
    const sizes = Array.from({ length: count }, (_, i) => Math.ceil((examples - i) / count));
    const pieces = (leavesOf(batch) as Tensor[]).map((leaf) => {
      if (leaf.rank === 0) return sizes.map(() => leaf);
      if (leaf.shape[0] === examples)
        return raw.SplitV(leaf, sizes, 0, { num_split: count }) as unknown as Tensor[];
      throw invalid(
        `Cannot ${this.task.attempt}: a batch of ${examples} examples holds a tensor of shape ${showShape(leaf.shape)}. To be split over devices, each needs one row for each example`,
      );
    });
    return sizes.map((_, i) =>
      withLeaves(
        batch,
        pieces.map((piece) => piece[i]),
      ),
    );
  }

  override [Symbol.dispose](): void {
    for (const step of this.#steps.values()) step[Symbol.dispose]();
    this.#shares[Symbol.dispose]();
  }
}
