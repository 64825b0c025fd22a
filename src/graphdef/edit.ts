/** Small steps for rewriting decoded graphs. None changes what it is given. */

import { DTYPES, type DType } from "../../meta/dtypes.ts";
import type { PartialShape, TensorData } from "../../meta/op_def.ts";
import {
  type AttrValue,
  create,
  decode,
  type FunctionDef,
  type GraphDef,
  type Init,
  type NodeDef,
} from "../../meta/protos/mod.ts";
import { encodeTensorProto } from "../../meta/tensor_proto.ts";
import { calleesOf, libraryOf } from "./nodes.ts";
import { shapeProto } from "./shapes.ts";
import { isControl } from "./tensor_names.ts";

export const attrValue = (value: Init<AttrValue>): AttrValue => create("AttrValue", value);
export const typeAttr = (dtype: DType): AttrValue => attrValue({ type: DTYPES[dtype].code });

export function makeNode(name: string, fields: Partial<NodeDef> & { op: string }): NodeDef {
  return { name, input: [], device: "", attr: {}, ...fields };
}

/** The node shares the bytes of `data`. */
export function constNode(name: string, data: TensorData): NodeDef {
  const bytes = data.content instanceof Uint8Array ? data.content : undefined;
  const tensor = decode(
    "TensorProto",
    encodeTensorProto(bytes ? { ...data, content: new Uint8Array() } : data),
  );
  const value = { tensor: bytes ? { ...tensor, tensor_content: bytes } : tensor };
  return makeNode(name, { op: "Const", attr: { dtype: typeAttr(data.dtype), value } });
}

export function placeholderNode(name: string, type: { dtype: DType; shape: PartialShape }): NodeDef {
  const attr = { dtype: typeAttr(type.dtype), shape: { shape: shapeProto(type.shape) } };
  return makeNode(name, { op: "Placeholder", attr });
}

/** Its inputs and attrs may be added, removed and replaced. It shares their values, and so any weights. */
export const copyOfNode = (node: NodeDef): NodeDef => ({
  ...node,
  input: [...node.input],
  attr: { ...node.attr },
});

export function withoutAttrs(node: NodeDef, pattern: RegExp): NodeDef {
  return {
    ...node,
    attr: Object.fromEntries(Object.entries(node.attr).filter(([key]) => !pattern.test(key))),
  };
}

/** Replaces each input by any number of others. TensorFlow wants control inputs last. */
export function mapInputs(node: NodeDef, map: (input: string) => string | readonly string[]): NodeDef {
  const all = node.input.flatMap((input) => map(input));
  return { ...node, input: [...all.filter((input) => !isControl(input)), ...new Set(all.filter(isControl))] };
}

/** The graph with these nodes, and with only those of `functions` that they use. */
export function withNodes(
  graph: GraphDef,
  nodes: NodeDef[],
  functions: readonly FunctionDef[] = graph.library?.function ?? [],
): GraphDef {
  const library = libraryOf(functions);
  const gradients = graph.library?.gradient ?? [];
  const used = new Set(nodes.flatMap(calleesOf));
  for (const name of used) {
    for (const callee of library.get(name)?.node_def.flatMap(calleesOf) ?? []) used.add(callee);
    for (const { function_name, gradient_func } of gradients)
      if (function_name === name) used.add(gradient_func);
  }
  return {
    ...create("GraphDef", { versions: graph.versions }),
    node: nodes,
    library: {
      function: [...library].flatMap(([name, fn]) => (used.has(name) ? [fn] : [])),
      gradient: gradients.filter(({ function_name }) => used.has(function_name)),
      registered_gradients: [],
    },
  };
}
