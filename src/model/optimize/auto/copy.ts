/** A session that computes what a signature does, from the weights that it had when the copy was made. */
import { trimHeap } from "../../../../ffi/reclaim.ts";
import { decode } from "../../../../meta/protos/mod.ts";
import { devices } from "../../../context/devices.ts";
import { configBytes, type SessionOptions, TUNING } from "../../../graph/session/options.ts";
import type { Session } from "../../../graph/session/session.ts";
import type { Callable, Runnable } from "../../run/runner.ts";
import { sessionCallable } from "../../run/session_calls.ts";
import type { ModelSignature } from "../../signature.ts";
import { inferenceGraph } from "./inference_graph.ts";
import { compile, sessionOn } from "./session.ts";
import type { Steps } from "./task.ts";

export interface Copy extends Runnable, Disposable {}

export type CopyOptions = Pick<SessionOptions, "config" | "maxPending">;

const AGGRESSIVE = 3;
const CONFIG = {
  // Grappler then trusts the inputs' shapes, which every run checks, and so can fuse residual additions.
  graph_options: { rewrite_options: { remapping: AGGRESSIVE } },
  experimental: { optimize_for_static_graph: true },
};

/** Gives `undefined`, or throws, where a copy would be wrong or no faster. */
export function* makeCopy(callable: Callable, options: CopyOptions): Steps<Copy | undefined> {
  if (devices().some(({ type }) => type !== "CPU")) return undefined;
  const config = decode("ConfigProto", configBytes(options.config) ?? new Uint8Array());
  // To read the variables adds nodes, after which such a session refuses every run.
  if (config.experimental?.optimize_for_static_graph) return undefined;
  // A read off the thread would take one of the places that `maxPending` allows.
  const made = yield* inferenceGraph(callable, { readsOffThread: options.maxPending === undefined });
  if (!made) return undefined;
  let unfinished: Session | undefined = yield* sessionOn(made.graph, { ...options, [TUNING]: CONFIG });
  try {
    yield* compile(unfinished, made.signature);
    const copy = copyOn(unfinished, made.signature);
    unfinished = undefined;
    return copy;
  } finally {
    unfinished?.dispose();
    trimHeap();
  }
}

/** Apart from `makeCopy`, so that its closure keeps no weights alive. */
function copyOn(session: Session, signature: ModelSignature): Copy {
  return {
    ...sessionCallable(session, signature),
    [Symbol.dispose]() {
      session.dispose();
      trimHeap();
    },
  };
}
