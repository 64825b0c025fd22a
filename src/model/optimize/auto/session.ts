/** Sessions that are made, and made ready, off the JS thread. */
import { TensorFlowError } from "../../../../ffi/error.ts";
import { relieve } from "../../../../ffi/reclaim.ts";
import type { GraphDef } from "../../../../meta/protos/mod.ts";
import { Graph, stateOf } from "../../../graph/graph.ts";
import { importOffThread } from "../../../graph/import_off_thread.ts";
import type { TunedOptions } from "../../../graph/session/options.ts";
import { Session } from "../../../graph/session/session.ts";
import { copyOfNode } from "../../../graphdef/edit.ts";
import { encodeGuarded } from "../../../graphdef/guards/mod.ts";
import { toData } from "../../../tensor/create.ts";
import { elementCount } from "../../../tensor/values.ts";
import type { ModelSignature } from "../../signature.ts";
import { offload, type Steps } from "./task.ts";

/** A session refuses these RunOptions only once it has run Grappler and made its kernels. */
const NO_SUCH_POOL = { options: { inter_op_thread_pool: -2 } };

/** With guards, which are not added to `def`'s own nodes. */
export function encodeForImport(def: GraphDef): Uint8Array {
  return encodeGuarded({ ...def, node: def.node.map(copyOfNode) });
}

/** The graph is freed with the session. */
export function* sessionOn(def: GraphDef, options: TunedOptions): Steps<Session> {
  relieve();
  const bytes = encodeForImport(def);
  yield;
  using graph = yield* offload({
    now: () => Graph.from(bytes),
    async later() {
      const graph = new Graph();
      try {
        await importOffThread(stateOf(graph), bytes);
        return graph;
      } catch (error) {
        graph.dispose();
        throw error;
      }
    },
  });
  return new Session(graph, options);
}

/** Has TensorFlow do the work of a signature's first run, and compute nothing. Throws if it could not run. */
export function* compile(session: Session, { inputs, outputs }: ModelSignature): Steps<void> {
  const blanks = inputs.map(({ tensor, dtype, shape: partial }) => {
    const shape = partial?.map((size) => Math.max(size, 0)) ?? [];
    const blank = dtype === "string" ? "" : dtype === "bool" ? false : 0;
    return [tensor, toData(new Array(elementCount(shape)).fill(blank), { dtype, shape })];
  });
  const args = [outputs.map(({ tensor }) => tensor), Object.fromEntries(blanks), NO_SUCH_POOL] as const;
  try {
    using _ = yield* offload({ now: () => session.run(...args), later: () => session.runAsync(...args) });
  } catch (error) {
    if (!(error instanceof TensorFlowError && error.message.includes("inter_op_thread_pool"))) throw error;
  }
}
