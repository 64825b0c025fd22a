import { invalid } from "../../../ffi/error.ts";
import { Handle, type Kind } from "../../../ffi/handle.ts";
import { Slots } from "../../../ffi/memory.ts";
import { checked, status } from "../../../ffi/status.ts";
import { sessions } from "../../../ffi/symbols/session.ts";
import { refuseStray } from "../../base/options.ts";
import { adopt, group } from "../../tensor/scope.ts";
import { type Feeds, splitFeeds } from "./feeds.ts";
import { Frame } from "./frame.ts";
import { type RunRefs, type RunSpec, refuseRepeats, type TensorRef } from "./run_spec.ts";
import type { Fetched } from "./runner.ts";
import type { RunTensor } from "./values.ts";

const PARTIAL_RUN: Kind = { name: "PartialRun", free: (pointer) => sessions.TF_DeletePRunHandle(pointer) };

/**
 * One run of a graph that is fed and fetched in stages, from `session.partialRun`. TensorFlow keeps its
 * state until every feed and fetch has been used, or the session is disposed.
 */
export class PartialRun implements Disposable {
  readonly #session: Handle;
  readonly #handle: Handle;
  readonly #resolve: (refs: RunRefs) => RunSpec;
  readonly #unused: Record<"feed" | "fetch", Set<string>>;

  /** @internal */
  constructor(session: Handle, whole: RunSpec, resolve: (refs: RunRefs) => RunSpec) {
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
    const names = (ports: readonly RunTensor[]) => new Set(ports.map(({ name }) => name));
    this.#unused = { feed: names(whole.feeds), fetch: names(whole.fetches) };
  }

  /** Gives some of the declared feeds, and takes some of the declared fetches. Each can be used once. */
  run(fetches: readonly TensorRef[], feeds: Feeds = {}, ...extra: []): Fetched {
    refuseStray("continue a partial run", [fetches, feeds], extra);
    const [refs, values] = splitFeeds(feeds);
    const spec = this.#resolve({ fetches, feeds: refs, targets: [] });
    refuseRepeats("fetch", spec.fetches);
    this.#checkUnused("feed", spec.feeds);
    this.#checkUnused("fetch", spec.fetches);
    const frame = new Frame(spec);
    try {
      frame.feed(values);
      // biome-ignore format: one line for each array and its count.
      sessions.TF_SessionPRun(
        this.#session.pointer, this.#handle.pointer,
        spec.feedArray.address, frame.inputs.address, spec.feeds.length,
        spec.fetchArray.address, frame.outputs.address, spec.fetches.length,
        spec.targetArray.address, 0,
        status(),
      );
      const results = frame.take(status());
      for (const { name } of spec.feeds) this.#unused.feed.delete(name);
      for (const { name } of spec.fetches) this.#unused.fetch.delete(name);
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

  #checkUnused(verb: "feed" | "fetch", ports: readonly RunTensor[]): void {
    const unused = this.#unused[verb];
    const wrong = ports.find(({ name }) => !unused.has(name));
    if (!wrong) return;
    throw invalid(
      `Cannot ${verb} ${wrong.name}: this partial run has used it, or did not declare it. ` +
        `Left to ${verb}: ${[...unused].join(", ") || "nothing"}`,
    );
  }
}
