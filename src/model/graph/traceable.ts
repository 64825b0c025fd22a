/** A model's graph in the form that can leave its session. */
import { decode, encode } from "../../../meta/protos/mod.ts";
import { outlineGraph } from "../graph_outline.ts";
import type { ModelSignature } from "../signature.ts";
import { functionalize } from "./functionalize/mod.ts";
import type { ModelGraph } from "./load_graph.ts";
import { rootsOf } from "./used_functions.ts";

/** `source`, with `While` and `If` for the TF1 control flow that its signatures run, if they can stand for it. */
export function traceable(source: ModelGraph, signatures: readonly ModelSignature[]): ModelGraph {
  if (!source.outline.ops.has("Merge")) return source;
  const roots = signatures.flatMap(rootsOf);
  const graph = functionalize(decode("GraphDef", source.outline.bytes), roots);
  return graph ? { ...source, outline: outlineGraph(encode("GraphDef", graph)) } : source;
}
