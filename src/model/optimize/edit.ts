/** Small steps for rewriting decoded graphs. None changes what it is given. */

import { DTYPES, type DType } from "../../../meta/dtypes.ts";
import type { PartialShape, TensorData } from "../../../meta/op_def.ts";
import {
  type AttrValue,
  create,
  decode,
  encode,
  type FunctionDef,
  type GraphDef,
  type Init,
  type NodeDef,
} from "../../../meta/protos/mod.ts";
import { encodeTensorProto, writeShape } from "../../../meta/tensor_proto.ts";
import { Graph } from "../../graph/graph.ts";
import { byName, inOrder, isControl, producerOf } from "../nodes.ts";

/** One spelling for "x" and "x:0". */
export const canonical = (tensor: string): string => tensor.replace(/:0$/, "");

export const attrValue = (value: Init<AttrValue>): AttrValue => create("AttrValue", value);
export const typeAttr = (dtype: DType): AttrValue => attrValue({ type: DTYPES[dtype].code });
export const shapeProto = (shape: PartialShape): NonNullable<AttrValue["shape"]> =>
  decode("TensorShapeProto", writeShape(shape).finish());

export function makeNode(name: string, fields: Partial<NodeDef> & { op: string }): NodeDef {
  return { name, input: [], device: "", attr: {}, ...fields };
}

export function constNode(name: string, data: TensorData): NodeDef {
  const value = { tensor: decode("TensorProto", encodeTensorProto(data)) };
  return makeNode(name, { op: "Const", attr: { dtype: typeAttr(data.dtype), value } });
}

export function placeholderNode(name: string, type: { dtype: DType; shape: PartialShape }): NodeDef {
  const attr = { dtype: typeAttr(type.dtype), shape: { shape: shapeProto(type.shape) } };
  return makeNode(name, { op: "Placeholder", attr });
}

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

/** The same input, from a node of another name. */
export function renamed(input: string, rename: (node: string) => string): string {
  return input.replace(/[^^:]+/, rename);
}

/** `wanted`, or else it with a number. The name is added to `taken`. */
export function freshName(wanted: string, taken: Set<string>): string {
  let name = wanted;
  for (let count = 1; taken.has(name); count++) name = `${wanted}_${count}`;
  taken.add(name);
  return name;
}

/** The nodes that `roots` need, each after its inputs except where a TF1 loop closes. */
export function needed(nodes: readonly NodeDef[], roots: readonly string[]): NodeDef[] {
  const known = byName(nodes);
  // What is not a node is a function's argument.
  return inOrder(known, roots, (input) => !known.has(producerOf(input)));
}

/** The graph with these nodes, and with only those of `functions` that they use. */
export function withNodes(
  graph: GraphDef,
  nodes: NodeDef[],
  functions: readonly FunctionDef[] = graph.library?.function ?? [],
): GraphDef {
  const library = new Map(functions.map((fn) => [fn.signature!.name, fn]));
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

/** The op is among them, as it may be a function's name. */
function calleesOf({ op, attr }: NodeDef): string[] {
  const named = Object.values(attr).flatMap(({ func, list }) => (func ? [func] : (list?.func ?? [])));
  return [op, ...named.map(({ name }) => name)];
}

export function toGraph(graph: GraphDef): Graph {
  return Graph.from(encode("GraphDef", graph));
}
