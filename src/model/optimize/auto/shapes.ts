/** The shapes of a decoded graph's tensors, as TensorFlow infers them. */
import type { PartialShape } from "../../../../meta/op_def.ts";
import type { GraphDef, NodeDef } from "../../../../meta/protos/mod.ts";
import { Graph } from "../../../graph/graph.ts";
import { attrValue } from "../../../graphdef/edit.ts";
import { shapeProto } from "../../../graphdef/shapes.ts";
import { partialShapeOf } from "../../../tensor/tensor.ts";
import { bytesOf } from "./criteria.ts";
import { encodeForImport } from "./session.ts";

/** A constant of this size may be a shape. */
const SMALL_BYTES = 256;

/** Those of each node's outputs, by its name. The graph is imported with placeholders for its weights. */
export function inferShapes(def: GraphDef): Map<string, PartialShape[]> {
  const hollow = (node: NodeDef): NodeDef => {
    if (node.op !== "Const" || bytesOf([node]) <= SMALL_BYTES) return node;
    const shape = { shape: node.attr.value!.tensor!.tensor_shape };
    return { ...node, op: "Placeholder", attr: { dtype: node.attr.dtype!, shape } };
  };
  using graph = Graph.from(encodeForImport({ ...def, node: def.node.map(hollow) }));
  return new Map(def.node.map(({ name }) => [name, graph.operation(name).outputs.map(partialShapeOf)]));
}

/** Where they know no shapes, the guards add assertions, and put slower ops in place of products. */
export function withShapesNoted(
  nodes: readonly NodeDef[],
  shapes: ReadonlyMap<string, PartialShape[]>,
): NodeDef[] {
  return nodes.map((node) => {
    const _output_shapes = attrValue({ list: { shape: shapes.get(node.name)!.map(shapeProto) } });
    return { ...node, attr: { ...node.attr, _output_shapes } };
  });
}
