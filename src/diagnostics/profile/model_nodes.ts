/** The nodes of a model's files. */
import { decode } from "../../../meta/protos/mod.ts";
import type { NodeDef } from "../../../meta/protos/types.ts";
import { readGraph } from "../../model/formats/frozen/load.ts";
import { chooseMetaGraph, readSavedModel } from "../../model/formats/saved_model/meta_graph.ts";
import type { ModelInfo } from "../../model/inspect.ts";

/** Those of the graph, then those of each function. */
export function nodeLists({ kind, path, tags }: ModelInfo): NodeDef[][] {
  const { bytes } =
    kind === "graph_def" ? readGraph(path).outline : chooseMetaGraph(readSavedModel(path), tags).graph;
  const { node, library } = decode("GraphDef", bytes);
  return [node, ...(library?.function ?? []).map(({ node_def }) => node_def)];
}
