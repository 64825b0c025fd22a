/** What the functions of `tf.optimize` take: a graph in any form, and names of its tensors. */
import { invalid } from "../../../ffi/error.ts";
import { decode, encode, type GraphDef } from "../../../meta/protos/mod.ts";
import { show } from "../../../meta/show.ts";
import { Graph } from "../../graph/graph.ts";
import type { GraphSource } from "../../graph/graph_def.ts";
import { graphSignature } from "../formats/frozen/graph_signature.ts";
import { outlineGraph } from "../graph_outline.ts";
import type { ModelSignature } from "../signature.ts";

/** A Graph, or a GraphDef as bytes or as the path of its file. */
export type GraphLike = Graph | GraphSource;

/** Importing it checks it, and supplies the attrs that it leaves to their defaults. */
export function readGraphLike(source: GraphLike): GraphDef {
  if (source instanceof Graph) return decode("GraphDef", source.toBytes());
  using graph = Graph.from(source);
  return readGraphLike(graph);
}

export function toGraph(graph: GraphDef): Graph {
  return Graph.from(encode("GraphDef", graph));
}

/** With the inputs and outputs that are named, or else those that `loadGraphModel` would find. */
export function readWithSignature(
  source: GraphLike,
  named: { inputs?: readonly string[]; outputs?: readonly string[] },
  attempt: string,
): { graph: GraphDef; signature: ModelSignature } {
  for (const [option, names] of Object.entries(named)) {
    if (names !== undefined && !(Array.isArray(names) && names.every((name) => typeof name === "string")))
      throw invalid(`Cannot ${attempt}: ${option} must be an array of tensor names, not ${show(names)}`);
  }
  using imported = source instanceof Graph ? undefined : Graph.from(source);
  const graph = imported ?? (source as Graph);
  const bytes = graph.toBytes();
  const signature = graphSignature({ graph, outline: outlineGraph(bytes) }, named);
  if (signature.outputs.length === 0)
    throw invalid(`Cannot ${attempt}: it has no outputs. Name at least one`);
  return { graph: decode("GraphDef", bytes), signature };
}
