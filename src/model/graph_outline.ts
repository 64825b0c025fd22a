/** What a serialized GraphDef holds, read without importing it. */
import { type DType, dtypeOfCode } from "../../meta/dtypes.ts";
import type { PartialShape } from "../../meta/op_def.ts";
import type { Fields } from "./fields.ts";

const GRAPH = { node: 1, library: 2 };
const LIBRARY = { function: 1 };
const FUNCTION = { signature: 1, node: 3 };
const OP_DEF = { name: 1 };
const NODE = { name: 1, op: 2, input: 3, attr: 5 };
const ATTR = { type: 6, shape: 7 };

/** One NodeDef. All but its name and op are read on demand. */
export class NodeOutline {
  readonly name: string;
  readonly op: string;
  readonly #fields: Fields;

  constructor(fields: Fields) {
    this.#fields = fields;
    this.name = fields.string(NODE.name);
    this.op = fields.string(NODE.op);
  }

  /** Such as "x", "split:1" and "^init". */
  inputs(): string[] {
    return this.#fields.strings(NODE.input);
  }

  dtypeAttr(name: string): DType | undefined {
    return dtypeOfCode(this.#fields.map(NODE.attr).get(name)?.int(ATTR.type) ?? 0);
  }

  shapeAttr(name: string): PartialShape {
    return this.#fields.map(NODE.attr).get(name)?.shape(ATTR.shape) ?? null;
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

export function outlineGraph(graph: Fields): GraphOutline {
  const nodes = graph.messages(GRAPH.node).map((node) => new NodeOutline(node));
  const functions = graph.message(GRAPH.library).messages(LIBRARY.function);
  const ops = new Map<string, number>();
  const count = (op: string) => ops.set(op, (ops.get(op) ?? 0) + 1);
  for (const { op } of nodes) count(op);
  for (const body of functions) for (const node of body.messages(FUNCTION.node)) count(node.string(NODE.op));
  for (const body of functions) ops.delete(body.message(FUNCTION.signature).string(OP_DEF.name));
  return { bytes: graph.bytes, nodes, ops };
}

const VARIABLE_OPS = new Set(["Variable", "VariableV2", "VarHandleOp"]);

export function variableNodes({ nodes }: GraphOutline): NodeOutline[] {
  return nodes.filter(({ op }) => VARIABLE_OPS.has(op));
}

/** "x" for "x", "x:1" and "^x". */
export function nodeName(tensor: string): string {
  return tensor.replace(/^\^|:\d+$/g, "");
}
