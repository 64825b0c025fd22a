import { Slots } from "../../ffi/memory.ts";
import { native, type Pointer } from "../../ffi/native.ts";
import { graphs } from "../../ffi/symbols/graph.ts";
import type { Tensor } from "../tensor/tensor.ts";
import type { Graph } from "./graph.ts";
import type { GraphState } from "./graph_state.ts";
import { Endpoint } from "./node_output.ts";

/** What the graph layer knows of an operation, and users do not see. */
export interface Node {
  readonly state: GraphState;
  readonly pointer: Pointer;
  readonly endpoints: readonly Endpoint[];
}

let readNode: (operation: Operation) => Node;

/** A node of a graph. There is one such object for each node, so they compare with `===`. */
export class Operation {
  readonly name: string;
  /** The op that it runs, such as "MatMul". */
  readonly type: string;
  readonly #node: Node;

  static {
    readNode = (operation) => operation.#node;
  }

  /** @internal */
  constructor(state: GraphState, pointer: Pointer) {
    this.name = native.readCString(graphs.TF_OperationName(pointer));
    this.type = native.readCString(graphs.TF_OperationOpType(pointer));
    const length = graphs.TF_OperationNumOutputs(pointer);
    this.#node = {
      state,
      pointer,
      endpoints: Array.from({ length }, (_, index) => new Endpoint(this, index)),
    };
  }

  get graph(): Graph {
    return this.#node.state.graph;
  }

  /** The device that it asks for, or "". */
  get device(): string {
    return native.readCString(graphs.TF_OperationDevice(pointerOf(this)));
  }

  /** Its inputs, with lists spread out. */
  get inputs(): Tensor[] {
    return inputEndpoints(this).map((endpoint) => endpoint.tensor());
  }

  /** Its outputs, with lists spread out. */
  get outputs(): Tensor[] {
    return this.#node.endpoints.map((endpoint) => endpoint.tensor());
  }
}

export function nodeOf(operation: Operation): Node {
  return readNode(operation);
}

/** Throws if the graph has been freed. */
export function pointerOf(operation: Operation): Pointer {
  const { state, pointer } = readNode(operation);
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
