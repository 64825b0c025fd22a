/** The nodes of a model's files. */
import { decode } from "../../../meta/protos/mod.ts";
import type { NodeDef } from "../../../meta/protos/types.ts";
import { chooseMetaGraph, readSavedModel } from "../../model/formats/saved_model/meta_graph.ts";
import type { ModelInfo } from "../../model/inspect.ts";
import { readMessage } from "../../model/read_message.ts";

/** Those of the graph, then those of each function. */
export function nodeLists({ kind, path, tags }: ModelInfo): NodeDef[][] {
  const { node, library } =
    kind === "graph_def"
      ? readMessage(path, "GraphDef", ({ bytes }) => decode("GraphDef", bytes))
      : decode("GraphDef", chooseMetaGraph(readSavedModel(path), tags).graph.bytes);
  return [node, ...(library?.function ?? []).map(({ node_def }) => node_def)];
}
