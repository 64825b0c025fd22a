import { showShape } from "../../../meta/show.ts";
import { type MultiDevice, sumOverDevices } from "../../distribute/parallel/multi_device.ts";
import { currentBuilder } from "../../graph/builder.ts";
import { raw } from "../../ops/raw.ts";
import { isComposite } from "../../tensor/composite.ts";
import { tidy } from "../../tensor/scope.ts";
import { leavesOf, withLeaves } from "../../tensor/structure.ts";
import { CompiledStep } from "./compiled_step.ts";
import { ReplicaStep } from "./replica_step.ts";
import { type Batch, type Leaf, rowPicker, splitRows } from "./rows.ts";
import type { Training } from "./step.ts";
import type { Reading } from "./totals.ts";
import { Trainer } from "./trainer.ts";

/** Splits each batch over the devices of this process. */
export class DeviceTrainer extends Trainer {
  readonly #strategy: MultiDevice;
  readonly #replica = new ReplicaStep(this.training);
  /** By the number of devices in use: one that got no example would have a mean of NaN. */
  readonly #steps = new Map<number, CompiledStep>();

  constructor(training: Training, strategy: MultiDevice) {
    if (training.task.xla)
      throw training.task.error("XLA compiles for one device. Leave out xla, or the MultiDevice");
    super(training);
    this.#strategy = strategy;
  }

  protected override train(batch: Batch, examples: number): Reading {
    return tidy(() => {
      const count = Math.min(this.#strategy.size, examples);
      const parts = count === 1 ? [batch] : this.#split(batch, examples, count);
      return this.#replica.applySum(this.#stepFor(count).call(parts))!;
    });
  }

  #stepFor(count: number): CompiledStep {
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
    const sizes = Array.from({ length: count }, (_, i) => Math.ceil((examples - i) / count));
    const pieces = (leavesOf(batch, isComposite) as Leaf[]).map((leaf) => {
      if (leaf.rank === 0) return sizes.map(() => leaf);
      if (leaf.shape[0] === examples)
        return isComposite(leaf)
          ? splitRows(raw.Range(0, examples, 1), sizes).map(rowPicker(leaf).pick)
          : splitRows(leaf, sizes);
      throw this.training.task.error(
        `a batch of ${examples} examples holds a tensor of shape ${showShape(leaf.shape)}. To be split over devices, each needs one row for each example`,
      );
    });
    const partOf = (i: number) => pieces.map((piece) => piece[i]);
    return sizes.map((_, i) => withLeaves(batch, partOf(i), isComposite));
  }

  override [Symbol.dispose](): void {
    for (const step of this.#steps.values()) step[Symbol.dispose]();
    this.#replica[Symbol.dispose]();
  }
}
