/** Long work that is done in steps, between the other things that the JS thread has to do. */
import { withDevice } from "../../../context/devices.ts";
import { eagerly } from "../../../ops/state.ts";
import type { Offloadable } from "../../run/runner.ts";

/** A generator that yields wherever it can pause. */
export type Steps<T> = Generator<Offloadable<unknown> | undefined, T, unknown>;

/** The result of work that is done off the JS thread, unless the task is hurried. */
export function* offload<T>(work: Offloadable<T>): Steps<T> {
  return (yield work) as T;
}

const TICK_MS = 2;
const SLICE_MS = 10;
/** The most that one synchronous run is held up, give or take a step. */
const HURRY_MS = 500;

export class Task implements Disposable {
  /** Milliseconds of synchronous runs since the event loop last turned. Their caller adds to it. */
  blockedMs = 0;
  /** Milliseconds that its steps have taken on the JS thread. */
  spentMs = 0;
  readonly #steps: Steps<void>;
  readonly #ended = Promise.withResolvers<void>();
  readonly #timer = setInterval(() => this.#tick(), TICK_MS).unref();
  /** What the steps are waiting for. */
  #work: Offloadable<unknown> | undefined;
  #isOffThread = false;
  /** Continues the steps, with the outcome of their last work. */
  #resume = () => this.#steps.next();
  #isOver = false;

  /** The steps must catch their own errors. */
  constructor(steps: Steps<void>) {
    this.#steps = steps;
  }

  /** Settles when it has ended. Only a task that is awaited keeps the process alive. */
  ended(): Promise<void> {
    if (!this.#isOver) this.#timer.ref();
    return this.#ended.promise;
  }

  /** Works on the JS thread, for a program that does not let the event loop turn. */
  hurry(): void {
    const deadline = performance.now() + HURRY_MS;
    while (!this.#isOver && performance.now() < deadline) {
      const work = this.#work;
      // If it has begun off the thread, its end cannot be heard, so it is done again.
      if (work) this.#resume = () => this.#continueWith(work.now);
      this.#step();
    }
  }

  [Symbol.dispose](): void {
    this.#end();
    this.#steps.return();
  }

  #tick(): void {
    this.blockedMs = 0;
    const deadline = performance.now() + SLICE_MS;
    while (!this.#isOver && !this.#work && performance.now() < deadline) this.#step();
    if (this.#work && !this.#isOffThread) this.#offload(this.#work);
  }

  async #offload(work: Offloadable<unknown>): Promise<void> {
    this.#isOffThread = true;
    const [outcome] = await Promise.allSettled([eagerly(async () => (work.later ?? work.now)())]);
    if (work === this.#work) {
      this.#resume = () =>
        outcome.status === "fulfilled" ? this.#steps.next(outcome.value) : this.#steps.throw(outcome.reason);
      this.#step();
    } else if (outcome.status === "fulfilled") (outcome.value as Partial<Disposable>)?.[Symbol.dispose]?.();
  }

  #continueWith(compute: () => unknown): ReturnType<Steps<void>["next"]> {
    let value: unknown;
    try {
      value = compute();
    } catch (error) {
      return this.#steps.throw(error);
    }
    return this.#steps.next(value);
  }

  #step(): void {
    const start = performance.now();
    const { done, value } = eagerly(() => withDevice("", this.#resume));
    this.spentMs += performance.now() - start;
    this.#resume = () => this.#steps.next();
    this.#work = value || undefined;
    this.#isOffThread = false;
    if (done) this.#end();
  }

  #end(): void {
    this.#isOver = true;
    this.#work = undefined;
    clearInterval(this.#timer);
    this.#ended.resolve();
  }
}
