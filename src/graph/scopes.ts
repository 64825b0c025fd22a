/** Scopes that shape the nodes added inside them. In eager code they only run their callback. */
import { invalid } from "../../ffi/error.ts";
import { show } from "../../meta/show.ts";
import { callSync, refuseStray } from "../base/options.ts";
import type { Tensor } from "../tensor/tensor.ts";
import { checkNodeName, currentBuilder, type GraphBuilder, type NodeScope } from "./builder.ts";
import { operationOf } from "./endpoints.ts";
import type { Operation } from "./operation.ts";

/** A node, one of its tensors, or the name of either. */
export type NodeLike = Operation | Tensor | string;

function scoped<T>(
  name: string,
  callback: () => T,
  change: (builder: GraphBuilder) => Partial<NodeScope>,
): T {
  const builder = currentBuilder();
  if (!builder) return callSync(name, callback);
  const outer = builder.scope;
  builder.scope = { ...outer, ...change(builder) };
  try {
    return callSync(name, callback);
  } finally {
    builder.scope = outer;
  }
}

/**
 * Puts `name/` before the names of the nodes that `callback` adds. A name that was used before gets a number.
 *
 * @example
 * ```ts
 * using graph = new tf.Graph();
 * graph.build(() => tf.nameScope("layer", () => tf.constant(1))).name; // "layer/Const:0"
 * ```
 */
export function nameScope<T>(name: string, callback: () => T, ...extra: []): T {
  refuseStray("open a name scope", [name, callback], extra);
  checkNodeName(name, "open a name scope");
  return scoped("nameScope", callback, ({ state, scope }) => ({
    prefix: `${state.uniqueName(scope.prefix + name.replace(/\/$/, ""))}/`,
  }));
}

/** Makes the nodes that `callback` adds wait for `nodes`. `null` lifts the scopes around it. */
export function controlDependencies<T>(
  nodes: readonly NodeLike[] | null,
  callback: () => T,
  ...extra: []
): T {
  refuseStray("set control dependencies", [nodes, callback], extra);
  if (nodes !== null && !Array.isArray(nodes)) {
    throw invalid(`Cannot set control dependencies: they go in an array, not ${show(nodes)}`);
  }
  return scoped("controlDependencies", callback, ({ state, scope }) => ({
    controlInputs: nodes
      ? [...scope.controlInputs, ...nodes.map((node) => operationOf(state.graph, node))]
      : [],
  }));
}

/** Places the nodes that `callback` adds on the same device as `node`. */
export function colocateWith<T>(node: NodeLike, callback: () => T, ...extra: []): T {
  refuseStray("colocate nodes", [node, callback], extra);
  return scoped("colocateWith", callback, ({ state, scope }) => ({
    colocated: [...scope.colocated, operationOf(state.graph, node)],
  }));
}

/** The nodes that `callback` adds to the graph in progress. */
export function collectNodes(callback: () => unknown): Operation[] {
  const collected: Operation[] = [];
  scoped("collect", callback, ({ scope }) => ({ collectors: [...scope.collectors, collected] }));
  return collected;
}
