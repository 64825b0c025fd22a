import { invalid } from "../../../ffi/error.ts";
import { showShape } from "../../../meta/show.ts";
import { type MultiDevice, sumOverDevices } from "../../distribute/parallel/multi_device.ts";
import { currentBuilder } from "../../graph/builder.ts";
import { raw } from "../../ops/raw.ts";
import { isComposite } from "../../tensor/composite.ts";
import { tidy } from "../../tensor/scope.ts";
import { leavesOf, withLeaves } from "../../tensor/structure.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import type { Batch, Batches } from "./batches.ts";
import { CompiledStep } from "./compiled_step.ts";
import { ReplicaStep } from "./replica_step.ts";
import type { Learner } from "./step.ts";
import type { Task } from "./task.ts";
import { type Report, Trainer } from "./trainer.ts";

/** Splits each batch over the devices of this process. */
export class DeviceTrainer extends Trainer {
  readonly #strategy: MultiDevice;
  readonly #replica = new ReplicaStep(this.task, this.learner);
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
        this.#replica.applySum(this.#stepFor(count).call(parts), report);
      }),
    );
  }

  #stepFor(count: number): CompiledStep<Tensor[]> {
    const trainingStep = (parts: readonly unknown[]) => {
      const replicas = parts.map((part) => () => this.#replica.contribution(part as Batch));
      if (currentBuilder()) return sumOverDevices(this.#strategy, replicas);
      // Eager replicas run one after another, so a collective would wait for ever.
      const all = replicas.map((run) => run());
      return all[0]!.map((_, i) => raw.AddN(all.map((contribution) => contribution[i])));
    };
    if (!this.#steps.has(count)) this.#steps.set(count, new CompiledStep(trainingStep, false));
    return this.#steps.get(count)!;
  }

  /** The sizes of the parts differ by one at most. Each gets the batch's scalars. */
  #split(batch: Batch, examples: number, count: number): unknown[] {
    if (leavesOf(batch, isComposite).some(isComposite))
      throw invalid(
        `Cannot ${this.task.attempt}: a sparse or ragged batch cannot be split over devices. Make it dense`,
      );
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
    this.#replica[Symbol.dispose]();
  }
}
