/** Decides when waiting calls run, and with whom. */
import process from "node:process";
import { setImmediate } from "node:timers";

export interface BatchLimits {
  readonly maxBatch: number;
  readonly maxWait: number;
}

let cores: number | undefined;

/** Calls that can share a run. While nothing runs they start at once, and while something does they gather. */
export class BatchQueue<Call extends { readonly count: number }> {
  readonly #limits: BatchLimits;
  readonly #run: (calls: Call[]) => Promise<void>;
  readonly #onIdle: () => void;
  readonly #waiting = new Set<Call>();
  #rows = 0;
  #running = 0;
  #isDue = false;
  #timer: ReturnType<typeof setTimeout> | undefined;

  /** `run` never rejects. */
  constructor(limits: BatchLimits, run: (calls: Call[]) => Promise<void>, onIdle: () => void) {
    this.#limits = limits;
    this.#run = run;
    this.#onIdle = onIdle;
  }

  add(call: Call): void {
    this.#waiting.add(call);
    this.#rows += call.count;
    // Calls that the same piece of code makes are all here by the next microtask.
    this.#soon(queueMicrotask);
  }

  remove(call: Call): void {
    if (this.#waiting.delete(call)) this.#rows -= call.count;
  }

  /** Starts everything that waits. */
  flush(): void {
    while (this.#waiting.size > 0) this.#start();
    this.#advance();
  }

  #soon(schedule: (callback: () => void) => unknown): void {
    if (this.#isDue) return;
    this.#isDue = true;
    schedule(() => {
      this.#isDue = false;
      this.#advance();
    });
  }

  #advance(): void {
    const { maxBatch, maxWait } = this.#limits;
    cores ??= process.getBuiltinModule("node:os").availableParallelism();
    while (
      this.#waiting.size > 0 &&
      (this.#running === 0 || (this.#rows >= maxBatch && this.#running <= cores))
    )
      this.#start();
    if (this.#waiting.size > 0) {
      if (maxWait < 2 ** 31) this.#timer ??= setTimeout(() => this.flush(), maxWait);
      return;
    }
    clearTimeout(this.#timer);
    this.#timer = undefined;
    if (this.#running === 0) this.#onIdle();
  }

  async #start(): Promise<void> {
    const calls: Call[] = [];
    let rows = 0;
    for (const call of this.#waiting) {
      rows += call.count;
      if (rows > this.#limits.maxBatch && calls.length > 0) break;
      calls.push(call);
      this.remove(call);
    }
    this.#running++;
    await this.#run(calls);
    this.#running--;
    // Callers that were answered together tend to call again, each after its own number of microtasks.
    if (calls.length + this.#waiting.size > 1) this.#soon(setImmediate);
    else this.#advance();
  }
}
