/** Which ops, and so which signatures, change a model's state. */
import type { GraphDef, NodeDef } from "../../../meta/protos/mod.ts";
import { findOpDef } from "../../../meta/registry.ts";
import { libraryOf } from "../../graphdef/nodes.ts";
import { needed } from "../../graphdef/order.ts";
import { mayWriteVariable } from "../../ops/writes.ts";
import type { GraphOutline } from "../graph_outline.ts";
import type { ModelSignature } from "../signature.ts";
import { calledBy, decodeNeeded, rootsOf } from "./used_functions.ts";

export function writesVariable(op: string): boolean {
  const def = findOpDef(op);
  return def !== undefined && mayWriteVariable(def);
}

/** Whether some nodes of a graph, or the functions that they call, have such an op. */
export function usesOp(nodes: readonly NodeDef[], graph: GraphDef, isSuch: (op: string) => boolean): boolean {
  const library = libraryOf(graph.library?.function);
  const called = [...calledBy(nodes, (name) => library.get(name)).values()].flatMap((fn) => fn.node_def);
  return [...nodes, ...called].some(({ op }) => isSuch(op));
}

/** The names of the signatures that run such an op. */
export function signaturesUsing(
  outline: GraphOutline,
  signatures: readonly ModelSignature[],
  isSuch: (op: string) => boolean,
): Set<string> {
  if (![...outline.ops.keys()].some(isSuch)) return new Set();
  const graph = decodeNeeded(outline, signatures);
  const found = signatures.filter((signature) =>
    usesOp(needed(graph.node, rootsOf(signature)), graph, isSuch),
  );
  return new Set(found.map(({ name }) => name));
}
