import { invalid } from "../../../ffi/error.ts";
import { show } from "../../../meta/show.ts";
import { Frame } from "./frame.ts";
import type { Inlining } from "./inlining.ts";
import {
  ASYNC_RUN_OPTIONS,
  type AsyncRunOptions,
  checkRunOptions,
  RUN_OPTIONS,
  type RunOptions,
} from "./options.ts";
import type { RunSpec } from "./run_spec.ts";
import type { Fetched, Runner } from "./runner.ts";
import type { FeedValue } from "./values.ts";

const ATTEMPT = "run the session";
const MOST_SPARE_FRAMES = 64;

/** A run whose names were resolved once, by `session.prepare`. It lives as long as its session. */
export class PreparedRun {
  readonly #runner: Runner;
  readonly #spec: RunSpec;
  readonly #inlining: Inlining | undefined;
  readonly #spare: Frame[] = [];

  /** @internal */
  constructor(runner: Runner, spec: RunSpec, inlining: Inlining | undefined) {
    this.#inlining = inlining;
    this.#runner = runner;
    this.#spec = spec;
  }

  /** Runs with one value for each prepared feed, in order. */
  run(values: readonly FeedValue[] = [], options?: RunOptions): Fetched {
    if (options !== undefined) checkRunOptions(ATTEMPT, options, RUN_OPTIONS);
    const frame = this.#frameFor(values);
    const results = this.#runner.run(frame, values, options);
    this.#spare.push(frame);
    return results;
  }

  /** The same, off the JS thread. */
  async runAsync(values: readonly FeedValue[] = [], options: AsyncRunOptions = {}): Promise<Fetched> {
    checkRunOptions(ATTEMPT, options, ASYNC_RUN_OPTIONS);
    const frame = this.#frameFor(values);
    return await this.#runner.runAsync(frame, values, options, () => {
      if (this.#spare.length < MOST_SPARE_FRAMES) this.#spare.push(frame);
    });
  }

  #frameFor(values: readonly FeedValue[]): Frame {
    const { feeds } = this.#spec;
    if (Array.isArray(values) && values.length === feeds.length)
      return this.#spare.pop() ?? new Frame(this.#spec, this.#inlining);
    const found = Array.isArray(values) ? `an array of ${values.length}` : show(values);
    throw invalid(
      `Cannot ${ATTEMPT}: it takes an array with a value for each of [${feeds.map(({ name }) => name).join(", ")}], not ${found}`,
    );
  }
}
