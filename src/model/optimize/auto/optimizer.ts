/** Gives a model's busy signatures optimized copies. */
import type { Callable, Runnable } from "../../run/runner.ts";
import { type CopyOptions, makeCopy } from "./copy.ts";
import { TieredRunnable } from "./tiered_runnable.ts";

/** Each choice of a signature, inputs and outputs needs a copy of its own. */
const MOST_COPIES = 4;

export class Optimizer implements Disposable {
  #options: CopyOptions;
  readonly #runnables = new Map<TieredRunnable, string>();

  constructor(options: CopyOptions) {
    this.#options = options;
  }

  /** How many are ready to run. */
  get copies(): number {
    return [...this.#runnables.keys()].filter(({ tier }) => tier === "copy").length;
  }

  wrap(signature: string, callable: Callable): Runnable {
    const runnable = new TieredRunnable(callable, () => {
      const taken = [...this.#runnables.keys()].filter(({ tier }) => tier !== "original").length;
      return taken < MOST_COPIES ? makeCopy(callable, this.#options) : undefined;
    });
    this.#runnables.set(runnable, signature);
    return runnable;
  }

  /** Optimizes a signature that has been run, busy or not. It says whether there is now a copy. */
  async optimizeNow(signature: string): Promise<boolean> {
    const runnables = [...this.#runnables].flatMap(([runnable, name]) =>
      name === signature ? runnable : [],
    );
    for (const runnable of runnables) await runnable.optimizeNow();
    return runnables.some(({ tier }) => tier === "copy");
  }

  /** The model's state has moved: its callables are gone, and its session's options no longer apply. */
  leaveSession(): void {
    this[Symbol.dispose]();
    this.#options = {};
  }

  [Symbol.dispose](): void {
    for (const runnable of this.#runnables.keys()) runnable[Symbol.dispose]();
    this.#runnables.clear();
  }
}
