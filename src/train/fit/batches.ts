import { setImmediate } from "node:timers";
import { invalid } from "../../../ffi/error.ts";
import { show } from "../../../meta/show.ts";
import { Dataset } from "../../data/dataset.ts";
import { dispose } from "../../tensor/scope.ts";
import { examplesIn } from "./means.ts";
import type { Task } from "./task.ts";

export type Batch = readonly unknown[];

/** How long timers, signals and requests may have to wait, a step's own time apart. */
const TURN_MS = 20;

/** The passes that have been begun here. A seeded shuffle gives its nth order on its nth pass. */
const passesBegun = new WeakMap<Dataset<unknown>, number>();

/** A dataset of `[x, y]` batches, cut into epochs. */
export class Batches implements AsyncDisposable {
  /** The batches in an epoch, if that is known. */
  length: number | null;
  readonly #dataset: Dataset<Batch>;
  readonly #steps: number | undefined;
  readonly #task: Task;
  readonly #what: string;
  #pass: Iterator<Batch> | AsyncIterator<Batch> | undefined;
  #turnEnds = 0;

  /** `what` names the dataset in errors, and `ifEndless` says how to give it an end. */
  constructor(
    dataset: unknown,
    task: Task,
    {
      what = "the dataset",
      steps,
      ifEndless = "Use take",
    }: { what?: string; steps?: number | undefined; ifEndless?: string } = {},
  ) {
    this.#task = task;
    this.#what = what;
    this.#steps = steps;
    if (!(dataset instanceof Dataset))
      throw this.#refuse(
        `must be a Dataset, not ${show(dataset)}. Try tf.Dataset.fromTensorSlices([x, y]).batch(32)`,
      );
    const spec: unknown = dataset.elementSpec;
    if (!Array.isArray(spec) || spec.length !== 2)
      throw this.#refuse(
        `must have elements [x, y], and it is a ${dataset}. Pair two tensors, as in fromTensorSlices([tf.tensor(x), tf.tensor(y)]), or use map`,
      );
    this.#dataset = dataset;
    this.length = steps ?? dataset.cardinality();
    if (this.length === Infinity) throw this.#refuse(`is endless. ${ifEndless}`);
    if (dataset.cardinality() === 0) throw this.#refuse("is empty");
  }

  /** Gives each batch of the next epoch to `use`, and then frees it. */
  async epoch(use: (batch: Batch, examples: number) => void): Promise<void> {
    let count = 0;
    while (count !== this.#steps) {
      if (performance.now() > this.#turnEnds) await this.pause();
      this.#task.signal?.throwIfAborted();
      const isNew = !this.#pass;
      this.#pass ??= this.#begin();
      const next = this.#pass.next();
      const { done, value: batch } = next instanceof Promise ? await next : next;
      if (done) {
        this.#pass = undefined;
        if (isNew) throw this.#refuse("is empty");
        if (this.#steps === undefined) break;
        continue;
      }
      try {
        count++;
        const examples = examplesIn(batch);
        if (examples > 0) use(batch, examples);
      } finally {
        dispose(batch);
      }
    }
    this.length = count;
  }

  /** Brings the dataset to where it would be after so many epochs. */
  async skip(epochs: number): Promise<void> {
    const done = this.#steps === undefined ? (passesBegun.get(this.#dataset) ?? 0) : 0;
    for (let epoch = done; epoch < epochs; epoch++) await this.epoch(() => {});
  }

  /** Gives the rest of the program a turn. */
  async pause(): Promise<void> {
    await new Promise((resolve) => setImmediate(resolve));
    this.#turnEnds = performance.now() + TURN_MS;
    this.#task.signal?.throwIfAborted();
  }

  #begin(): Iterator<Batch> | AsyncIterator<Batch> {
    const dataset = this.#dataset;
    passesBegun.set(dataset, (passesBegun.get(dataset) ?? 0) + 1);
    // Waiting off the JS thread costs more than a small step, so it is kept for the sources that may need it.
    return dataset.cardinality() === null ? dataset[Symbol.asyncIterator]() : dataset[Symbol.iterator]();
  }

  #refuse(problem: string): Error {
    return invalid(`Cannot ${this.#task.attempt}: ${this.#what} ${problem}`);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.#pass?.return?.();
  }
}
