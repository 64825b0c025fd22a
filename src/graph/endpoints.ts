/** Finds the nodes and outputs that callers name, and refuses those that C would crash on. */

import { invalid, TensorFlowError } from "../../ffi/error.ts";
import { Slots } from "../../ffi/memory.ts";
import type { DType } from "../../meta/dtypes.ts";
import type { PartialShape } from "../../meta/op_def.ts";
import { show } from "../../meta/show.ts";
import { didYouMean } from "../../meta/suggest.ts";
import { outputIndex, parseTensorName } from "../graphdef/tensor_names.ts";
import { backingOf, Tensor } from "../tensor/tensor.ts";
import type { Graph } from "./graph.ts";
import { isOperation, nodeOf, pointerOf, stateOf } from "./internals.ts";
import { type Endpoint, NodeOutput } from "./node_output.ts";
import type { Operation } from "./operation.ts";

export { type Endpoint, pointerOf };

/** The output behind a symbolic tensor, or `undefined` for any other value. */
export function endpointOf(value: unknown): Endpoint | undefined {
  const backing = value instanceof Tensor && backingOf(value);
  return backing instanceof NodeOutput ? backing.endpoint : undefined;
}

/** A node, given itself, one of its tensors, or the name of either. */
export function operationOf(graph: Graph, target: string | Operation | Tensor): Operation {
  if (typeof target === "string") return named(graph, nodeName(target));
  const operation = isOperation(target) ? target : endpointOf(target)?.operation;
  if (!operation) {
    const found = target instanceof Tensor ? "an eager tensor" : show(target);
    throw invalid(`Cannot find a node: it takes a name, an Operation or a graph's tensor, not ${found}`);
  }
  if (operation.graph !== graph) throw invalid(`Cannot use ${operation.name}: it belongs to another graph`);
  return operation;
}

/** What ends in something other than an index is looked up whole, and is not found. */
function nodeName(name: string): string {
  const { node, arg } = parseTensorName(name);
  return arg === undefined ? node : name;
}

function named(graph: Graph, name: string): Operation {
  const state = stateOf(graph);
  const operation = state.find(name);
  if (operation) return operation;
  const advice = didYouMean(
    name,
    state.operations().map((other) => other.name),
  );
  throw new TensorFlowError(
    "NOT_FOUND",
    `Cannot find the node ${JSON.stringify(name)} in the graph.${advice}`,
  );
}

/** An output, given its tensor or its name. A node or its name alone means its first output. */
export function outputOf(graph: Graph, target: string | Operation | Tensor): Endpoint {
  const operation = operationOf(graph, target);
  if (target instanceof Tensor) return endpointOf(target)!;
  const index = typeof target === "string" ? outputIndex(target) : 0;
  const { endpoints } = nodeOf(operation);
  if (index < endpoints.length) return endpoints[index]!;
  const count = `${endpoints.length || "no"} ${endpoints.length === 1 ? "output" : "outputs"}`;
  throw new TensorFlowError(
    "OUT_OF_RANGE",
    `Cannot find ${operation.name}:${index}: that ${operation.type} node has ${count}`,
  );
}

export function dtypeAt(endpoint: Endpoint): DType {
  return endpoint.dtype;
}

export function shapeAt(endpoint: Endpoint): PartialShape {
  return endpoint.shape();
}

/** A C array of `TF_Output`. */
export function endpointArray(endpoints: readonly Endpoint[]): Slots {
  const array = new Slots(2 * endpoints.length);
  endpoints.forEach(({ operation, index }, i) => {
    array.setPointer(2 * i, pointerOf(operation));
    array.setInt(2 * i + 1, index);
  });
  return array;
}

/** Refuses a list of nodes, tensors or names that is not an array. */
export function checkList<T>(attempt: string, name: string, list: readonly T[]): readonly T[] {
  if (Array.isArray(list)) return list;
  throw invalid(`Cannot ${attempt}: ${name} must be an array, not ${show(list)}`);
}
