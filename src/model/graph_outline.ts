/** What a serialized GraphDef holds, read without importing it. */
import { type DType, dtypeOfCode } from "../../meta/dtypes.ts";
import type { PartialShape } from "../../meta/op_def.ts";
import type { NodeDef } from "../../meta/protos/mod.ts";
import { producerOf } from "../graphdef/tensor_names.ts";
import { type MessageView, viewOf } from "./message_view.ts";

/** One NodeDef. All but its name and op are read on demand. */
export class NodeOutline {
  readonly name: string;
  readonly op: string;
  readonly #node: MessageView<NodeDef>;

  constructor(node: MessageView<NodeDef>) {
    this.#node = node;
    this.name = node.string("name");
    this.op = node.string("op");
  }

  /** Such as "x", "split:1" and "^init". */
  inputs(): string[] {
    return this.#node.strings("input");
  }

  dtypeAttr(name: string): DType | undefined {
    return dtypeOfCode(this.#node.map("attr").get(name)?.int("type") ?? 0);
  }

  shapeAttr(name: string): PartialShape {
    return this.#node.map("attr").get(name)?.shape("shape") ?? null;
  }

  /** The function that it calls, if it is a call. */
  callee(): string {
    return this.#node.map("attr").get("f")?.message("func").string("name") ?? this.op;
  }
}

/** A graph's nodes, and the ops that it uses. */
export interface GraphOutline {
  /** The GraphDef. */
  readonly bytes: Uint8Array;
  readonly nodes: readonly NodeOutline[];
  /** How many nodes run each op, in the graph and its functions. A function's name is not an op. */
  readonly ops: ReadonlyMap<string, number>;
}

export function outlineGraph(bytes: Uint8Array): GraphOutline {
  const graph = viewOf("GraphDef", bytes);
  const nodes = graph.messages("node").map((node) => new NodeOutline(node));
  const functions = graph.message("library").messages("function");
  const ops = new Map<string, number>();
  const count = (op: string) => ops.set(op, (ops.get(op) ?? 0) + 1);
  for (const { op } of nodes) count(op);
  for (const body of functions) for (const node of body.messages("node_def")) count(node.string("op"));
  for (const body of functions) ops.delete(body.message("signature").string("name"));
  return { bytes, nodes, ops };
}

export const VARIABLE_OP = /^(VarHandleOp|VariableV2|Variable)$/;

export function variableNodes({ nodes }: GraphOutline): NodeOutline[] {
  return nodes.filter(({ op }) => VARIABLE_OP.test(op));
}

/** Gives a function that finds the nodes that some tensors depend on, their own among them. */
export function dependenciesIn({ nodes }: GraphOutline): (tensors: readonly string[]) => Set<NodeOutline> {
  const byName = new Map(nodes.map((node) => [node.name, node]));
  const producers = (tensors: readonly string[]) =>
    tensors.flatMap((tensor) => byName.get(producerOf(tensor)) ?? []);
  return (tensors) => {
    const found = new Set(producers(tensors));
    for (const node of found) for (const input of producers(node.inputs())) found.add(input);
    return found;
  };
}
