/** Runs a signature as it was loaded until it is busy, and then on a copy, until a variable changes. */
import { currentDevice } from "../../../context/devices.ts";
import { currentBuilder } from "../../../graph/builder.ts";
import { observers } from "../../../ops/observers.ts";
import { mode } from "../../../ops/state.ts";
import type { Tensor } from "../../../tensor/tensor.ts";
import type { Callable, Feed, Limits, Runnable } from "../../run/runner.ts";
import type { Copy } from "./copy.ts";
import { type Steps, Task } from "./task.ts";

/** A signature is busy once its runs after the first have taken this long. */
const BUSY_MS = 10;
/** The least that a run counts for, so that a tiny model is busy after 100. */
const LEAST_MS = 0.1;
/** A copy has paid once it has run this many times as long as it took to make. Else the next waits that much longer. */
const PAYBACK = 4;

/** Gives `undefined` while there is no room for a copy. */
type MakeCopy = () => Steps<Copy | undefined> | undefined;

export class TieredRunnable implements Runnable, Disposable {
  readonly #original: Callable;
  readonly #makeCopy: MakeCopy;
  /** It makes, or has made, the copy. */
  #task: Task | undefined;
  #copy: Copy | undefined;
  #hasGivenUp = false;
  /** That of the variables at the last run. */
  #version: number | undefined;
  /** The time in runs since the variables changed, less the first, which may be mostly preparation. */
  #busyMs: number | undefined;
  #patienceMs = BUSY_MS;

  constructor(original: Callable, makeCopy: MakeCopy) {
    this.#original = original;
    this.#makeCopy = makeCopy;
  }

  get tier(): "original" | "optimizing" | "copy" {
    return this.#copy ? "copy" : this.#task ? "optimizing" : "original";
  }

  run(feeds: Feed[]): Tensor[] {
    if (!this.#mayUseCopy()) return this.#original.run(feeds);
    // A profile is of the model, and not of the work on it.
    if (!this.#copy && this.#task && this.#task.blockedMs >= BUSY_MS && observers.length === 0)
      this.#task.hurry();
    const start = performance.now();
    const outputs = (this.#copy ?? this.#original).run(feeds);
    const ms = this.#count(start);
    if (this.#task) this.#task.blockedMs += ms;
    return outputs;
  }

  runAsync(feeds: Feed[], limits: Limits): Promise<Tensor[]> {
    if (!this.#mayUseCopy()) return this.#original.runAsync(feeds, limits);
    const start = performance.now();
    return (this.#copy ?? this.#original).runAsync(feeds, limits).then((outputs) => {
      this.#count(start);
      return outputs;
    });
  }

  async optimizeNow(): Promise<void> {
    if (this.#hasGivenUp) return;
    this.#dropIfStale();
    this.#start();
    await this.#task?.ended();
  }

  [Symbol.dispose](): void {
    this.#hasGivenUp = true;
    this.#drop();
  }

  /** Tapes, traces and device scopes need the real variables. */
  #mayUseCopy(): boolean {
    if (this.#hasGivenUp || mode.recorders.length > 0 || currentBuilder() || currentDevice()) return false;
    // Nothing delays the first result.
    if (this.#version !== undefined || this.#busyMs !== undefined) this.#dropIfStale();
    return true;
  }

  #dropIfStale(): void {
    const [before, now] = [this.#version, this.#original.version()];
    this.#version = now;
    if (now === (before ?? now)) return;
    if (this.#task) {
      const { spentMs } = this.#task;
      const hasPaid = this.#copy && (this.#busyMs ?? 0) > this.#patienceMs + PAYBACK * spentMs;
      this.#patienceMs = Math.max(hasPaid ? BUSY_MS : PAYBACK * this.#patienceMs, spentMs);
    }
    this.#drop();
    this.#busyMs = undefined;
  }

  #count(start: number): number {
    const ms = Math.max(performance.now() - start, LEAST_MS);
    this.#busyMs = this.#busyMs === undefined ? 0 : this.#busyMs + ms;
    if (!this.#task && this.#busyMs >= this.#patienceMs) this.#start();
    return ms;
  }

  /** A write from now on changes the version, so the next run drops whatever was read before it. */
  #start(): void {
    if (this.#hasGivenUp || this.#task || this.#version !== this.#original.version()) return;
    const steps = this.#makeCopy();
    if (steps) this.#task = new Task(this.#install(steps));
  }

  *#install(steps: Steps<Copy | undefined>): Steps<void> {
    try {
      this.#copy = yield* steps;
    } catch {
      // Whatever stood in the way, the original still runs.
    }
    if (this.#copy) return;
    this.#hasGivenUp = true;
    this.#task = undefined;
  }

  #drop(): void {
    this.#task?.[Symbol.dispose]();
    this.#copy?.[Symbol.dispose]();
    this.#task = this.#copy = undefined;
  }
}
