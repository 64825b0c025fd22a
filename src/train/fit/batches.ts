import { setImmediate } from "node:timers";
import { dispose } from "../../tensor/scope.ts";
import { Tensor } from "../../tensor/tensor.ts";
import { Examples } from "./examples.ts";
import { type Batch, examplesIn } from "./rows.ts";
import type { DatasetSource, Source } from "./source.ts";
import type { Task } from "./task.ts";

/** How long timers, signals and requests may have to wait, a step's own time apart. */
const TURN_MS = 20;

/** A source of batches, cut into epochs. */
export class Batches implements AsyncDisposable {
  /** The batches in an epoch, if that is known. */
  length: number | null;
  readonly #source: Source;
  readonly #steps: number | undefined;
  readonly #task: Task;
  #pass: Iterator<Batch> | AsyncIterator<Batch> | undefined;
  #turnEnds = 0;

  /** `ifEndless` says how to give a dataset an end. */
  constructor(
    task: Task,
    source: Source,
    { steps, ifEndless = "Use take" }: { steps?: number | undefined; ifEndless?: string } = {},
  ) {
    this.#task = task;
    this.#source = source;
    this.#steps = steps;
    this.length = steps ?? source.length;
    if (this.length === Infinity) throw this.#refuse(`is endless. ${ifEndless}`);
    if (source.length === 0) throw this.#refuse("is empty");
  }

  /** Gives each batch of the next epoch to `use`, and then frees it. It awaits `use`, which may say "stop". */
  async epoch(use: (batch: Batch, examples: number) => unknown): Promise<void> {
    let count = 0;
    while (count !== this.#steps) {
      if (performance.now() > this.#turnEnds) await this.pause();
      this.#task.signal?.throwIfAborted();
      const isNew = !this.#pass;
      this.#pass ??= this.#source.open();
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
        const examples = examplesIn(Array.isArray(batch) ? batch : [batch]);
        const answer = examples > 0 && use(batch, examples);
        if ((answer instanceof Promise ? await answer : answer) === "stop") return;
      } finally {
        free(batch);
      }
    }
    this.length = count;
  }

  /** Brings the source to where it would be after so many epochs. A dataset has to be read for that. */
  async skip(epochs: number): Promise<void> {
    const source = this.#source;
    if (source instanceof Examples) return source.seek(epochs * this.length!);
    const done = this.#steps === undefined ? (source as DatasetSource).passes : 0;
    for (let epoch = done; epoch < epochs; epoch++) await this.epoch(() => {});
  }

  /** Gives the rest of the program a turn. */
  async pause(): Promise<void> {
    await new Promise((resolve) => setImmediate(resolve));
    this.#turnEnds = performance.now() + TURN_MS;
    this.#task.signal?.throwIfAborted();
  }

  #refuse(problem: string): Error {
    return this.#task.error(`${this.#source.what} ${problem}`);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.#pass?.return?.();
  }
}

/** `dispose` searches any structure, which shows in a small step. */
function free(batch: unknown): void {
  for (const part of Array.isArray(batch) ? batch : [batch]) {
    if (part instanceof Tensor) part.dispose();
    else dispose(part);
  }
}
