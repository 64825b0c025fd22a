/** From a TensorFlow.js graph model to a GraphDef that TensorFlow runs. */
import { encode, type GraphDef } from "../../../../meta/protos/mod.ts";
import type { Json } from "../../../base/json.ts";
import { withNodes } from "../../../graphdef/edit.ts";
import type { ModelGraph } from "../../graph/load_graph.ts";
import { outlineGraph } from "../../graph_outline.ts";
import { blaming, damaged } from "../../read_message.ts";
import { fillConstants } from "./constants.ts";
import { withInitializer } from "./initializer.ts";
import type { ModelJson } from "./model_json.ts";
import { capturesOf } from "./ports.ts";
import { messageFromJson } from "./proto_json.ts";
import { unfuse } from "./unfuse.ts";
import { readWeights } from "./weights.ts";

export function graphOf(model: ModelJson): ModelGraph {
  const { json, topology } = model;
  const file = model.file.path;
  const weights = readWeights(model);
  const read = (saved: Json): GraphDef => {
    const whole = blaming(file, () => messageFromJson("GraphDef", saved));
    // Only the functions that are called have their weights in the manifest.
    const graph = withNodes(whole, whole.node);
    const nodes = [...graph.node, ...graph.library!.function.flatMap((fn) => fn.node_def)];
    for (const { attr } of nodes) {
      // They describe the graph as it was before the converter rewrote it.
      delete attr._class;
      delete attr._output_shapes;
    }
    fillConstants(nodes, weights, file);
    blaming(file, () => unfuse(graph));
    return graph;
  };
  const main = read(topology);
  if (main.node.length === 0) throw damaged(file, "it holds no graph");
  const { graph, initializers } = json.modelInitializer
    ? withInitializer(main, read(json.modelInitializer), capturesOf(json))
    : { graph: main, initializers: [] };
  return { file, outline: outlineGraph(encode("GraphDef", graph)), initializers };
}
