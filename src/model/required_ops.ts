/** TensorFlow finds an unknown op inside a function only when it runs, so a load looks for them first. */

import { fillBuffer } from "../../ffi/buffer.ts";
import { TensorFlowError } from "../../ffi/error.ts";
import { cString } from "../../ffi/memory.ts";
import { status, takeFailure } from "../../ffi/status.ts";
import { savedModels } from "../../ffi/symbols/saved_model.ts";
import { show } from "../../meta/show.ts";
import { Graph, graphHandle } from "../graph/graph.ts";
import type { GraphOutline } from "./graph_outline.ts";

/** The ops of a graph that the library lacks. Asking for each costs far less than listing the registry. */
export function missingOps({ ops }: GraphOutline): string[] {
  using empty = new Graph();
  const isMissing = (op: string) => {
    if (op.includes("\0")) return true;
    fillBuffer((buffer) =>
      savedModels.TF_GraphGetOpDef(graphHandle(empty).pointer, cString(op), buffer, status()),
    );
    return takeFailure() !== undefined;
  };
  return [...ops.keys()].filter(isMissing).sort();
}

export function requireOps(graph: GraphOutline, file: string): void {
  const missing = missingOps(graph);
  if (missing.length === 0) return;
  const names = missing.slice(0, 20).map(show).join(", ") + (missing.length > 20 ? ", ..." : "");
  throw new TensorFlowError(
    "NOT_FOUND",
    `Cannot load ${file}: it uses the op${missing.length > 1 ? "s" : ""} ${names}, which this libtensorflow lacks. Load a custom op's library first with tf.loadOpLibrary(path), or use a newer libtensorflow`,
    { op: missing[0] },
  );
}
