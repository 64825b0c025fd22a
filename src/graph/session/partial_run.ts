import { invalid } from "../../../ffi/error.ts";
import { Handle, type Kind } from "../../../ffi/handle.ts";
import { Slots } from "../../../ffi/memory.ts";
import { checked, status } from "../../../ffi/status.ts";
import { sessions } from "../../../ffi/symbols/session.ts";
import { adopt, group } from "../../tensor/scope.ts";
import { type Feeds, splitFeeds } from "./feeds.ts";
import { Frame } from "./frame.ts";
import type { Fetched } from "./runner.ts";
import { refuseRepeats, type Step, type StepRefs, type TensorRef } from "./step.ts";
import type { Port } from "./values.ts";

const PARTIAL_RUN: Kind = { name: "PartialRun", free: (pointer) => sessions.TF_DeletePRunHandle(pointer) };

/**
 * One run of a graph that is fed and fetched in stages, from `session.partialRun`. TensorFlow keeps its
 * state until every feed and fetch has been used, or the session is disposed.
 */
export class PartialRun implements Disposable {
  readonly #session: Handle;
  readonly #handle: Handle;
  readonly #resolve: (refs: StepRefs) => Step;
  readonly #unused: Record<"feed" | "fetch", Set<string>>;

  /** @internal */
  constructor(session: Handle, whole: Step, resolve: (refs: StepRefs) => Step) {
    refuseRepeats("fetch", whole.fetches);
    const out = new Slots(1);
    checked("start a partial run", (status) =>
      // biome-ignore format: one line for each array and its count.
      sessions.TF_SessionPRunSetup(
        session.pointer,
        whole.feedArray.bytes, whole.feeds.length,
        whole.fetchArray.bytes, whole.fetches.length,
        whole.targetArray.bytes, whole.targetCount,
        out.bytes, status,
      ),
    );
    this.#session = session;
    this.#handle = Handle.own(out.pointer(0), PARTIAL_RUN);
    this.#resolve = resolve;
    const names = (ports: readonly Port[]) => new Set(ports.map(({ name }) => name));
    this.#unused = { feed: names(whole.feeds), fetch: names(whole.fetches) };
  }

  /** Gives some of the declared feeds, and takes some of the declared fetches. Each can be used once. */
  run(fetches: readonly TensorRef[], feeds: Feeds = {}): Fetched {
    const [refs, values] = splitFeeds(feeds);
    const step = this.#resolve({ fetches, feeds: refs, targets: [] });
    refuseRepeats("fetch", step.fetches);
    this.#checkUnused("feed", step.feeds);
    this.#checkUnused("fetch", step.fetches);
    const frame = new Frame(step);
    try {
      frame.feed(values);
      // biome-ignore format: one line for each array and its count.
      sessions.TF_SessionPRun(
        this.#session.pointer, this.#handle.pointer,
        step.feedArray.address, frame.inputs.address, step.feeds.length,
        step.fetchArray.address, frame.outputs.address, step.fetches.length,
        step.targetArray.address, 0,
        status(),
      );
      const results = frame.take(status());
      for (const { name } of step.feeds) this.#unused.feed.delete(name);
      for (const { name } of step.fetches) this.#unused.fetch.delete(name);
      return group(results.map(adopt));
    } finally {
      frame.clear();
    }
  }

  dispose(): void {
    this.#handle.dispose();
  }

  [Symbol.dispose](): void {
    this.dispose();
  }

  #checkUnused(verb: "feed" | "fetch", ports: readonly Port[]): void {
    const unused = this.#unused[verb];
    const wrong = ports.find(({ name }) => !unused.has(name));
    if (!wrong) return;
    throw invalid(
      `Cannot ${verb} ${wrong.name}: this partial run has used it, or did not declare it. ` +
        `Left to ${verb}: ${[...unused].join(", ") || "nothing"}`,
    );
  }
}
