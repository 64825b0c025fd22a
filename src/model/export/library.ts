/** Fits traced functions for a life in another process. */
import {
  create,
  type FunctionDef,
  type GraphDef,
  type NodeDef,
  type OpDef,
} from "../../../meta/protos/mod.ts";
import { findOpDef } from "../../../meta/registry.ts";
import { calledBy } from "../graph/used_functions.ts";
import type { Contents } from "./contents.ts";
import { countLoops } from "./counted_loops.ts";
import { rewire } from "./rewire.ts";

type Functions = ReadonlyMap<string, FunctionDef>;

export function makePortable({ node, library }: GraphDef, { resources }: Contents): void {
  const functions = new Map(library!.function.map((fn) => [fn.signature!.name, fn]));
  for (const fn of functions.values()) {
    for (const inner of fn.node_def) inner.device = "";
    partitionCalls(fn, functions);
  }
  const creators = resources.map(({ create }) => functions.get(create.program.function().name)!);
  for (const [i, creator] of creators.entries()) nameResources(creator.node_def, `resource_${i}`);
  nameResources(node, "resource");
  countLoops(functions);
  const roots = new Map(creators.map((fn) => [fn.signature!.name, fn]));
  library!.function = [...calledBy(node, (name) => functions.get(name), roots).values()];
}

/** A resource with no name dies with its kernel, and two from different models may have the same name. */
function nameResources(nodes: readonly NodeDef[], prefix: string): void {
  for (const { name, op, attr } of nodes) {
    if (op !== "VarHandleOp" && findOpDef(op)?.attrs.some((def) => def.name === "shared_name"))
      attr.shared_name = create("AttrValue", { s: `${prefix}_${name}` });
  }
}

/** Python has no gradient for a node whose op is a function, as a call for XLA is. */
function partitionCalls(fn: FunctionDef, functions: Functions): void {
  const callees = new Map<string, OpDef>();
  for (const node of fn.node_def) {
    const callee = functions.get(node.op)?.signature;
    if (!callee || callee.attr.length > 0) continue;
    callees.set(node.name, callee);
    const types = (args: OpDef["input_arg"]) =>
      create("AttrValue", { list: { type: args.map(({ type }) => type) } });
    node.op = "StatefulPartitionedCall";
    node.attr.f = create("AttrValue", { func: { name: callee.name } });
    node.attr.Tin = types(callee.input_arg);
    node.attr.Tout = types(callee.output_arg);
  }
  rewire(fn, (node, arg) => callees.get(node)?.output_arg.findIndex(({ name }) => name === arg));
}
