/** The nodes of a model's files. */
import { decode, type NodeDef } from "../../../meta/protos/mod.ts";
import { identify } from "../../model/formats/registry.ts";
import type { ModelInfo } from "../../model/inspect.ts";
import { openModelFile } from "../../model/model_file.ts";

/** Those of the graph, then those of each function. A format that stores no graph has none. */
export function nodeLists({ path, tags }: ModelInfo): NodeDef[][] {
  const { format, file } = identify(openModelFile(path));
  if (!format.graph) return [];
  const { node, library } = decode("GraphDef", format.graph(file, { tags }).outline.bytes);
  return [node, ...(library?.function ?? []).map(({ node_def }) => node_def)];
}
