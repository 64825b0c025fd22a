/** What this layer knows of graphs and operations, and users do not see. It imports neither class. */
import { Slots } from "../../ffi/memory.ts";
import type { Pointer } from "../../ffi/runtime/native.ts";
import { graphs } from "../../ffi/symbols/graph.ts";
import type { Graph } from "./graph.ts";
import type { GraphState } from "./graph_state.ts";
import type { Endpoint } from "./node_output.ts";
import type { Operation } from "./operation.ts";

export interface Node {
  readonly state: GraphState;
  readonly pointer: Pointer;
  readonly endpoints: readonly Endpoint[];
}

/** Keys of the classes' hidden getters. */
export const STATE: unique symbol = Symbol("state");
export const NODE: unique symbol = Symbol("node");

export const stateOf = (graph: Graph): GraphState => graph[STATE];
export const nodeOf = (operation: Operation): Node => operation[NODE];
export const isOperation = (value: unknown): value is Operation => NODE in Object(value);

/** Throws if the graph has been freed. */
export function pointerOf(operation: Operation): Pointer {
  const { state, pointer } = nodeOf(operation);
  return state.pointer && pointer;
}

/** Reads a C array of `TF_Output`. */
export function endpointsIn(state: GraphState, array: Slots, length: number): Endpoint[] {
  return Array.from(
    { length },
    (_, i) => nodeOf(state.operationAt(array.pointer(2 * i))).endpoints[array.int(2 * i + 1)]!,
  );
}

export function inputEndpoints(operation: Operation): Endpoint[] {
  const count = graphs.TF_OperationNumInputs(pointerOf(operation));
  const array = new Slots(2 * count);
  graphs.TF_OperationAllInputs(pointerOf(operation), array.bytes, count);
  return endpointsIn(nodeOf(operation).state, array, count);
}
