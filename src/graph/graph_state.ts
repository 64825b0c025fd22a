/** The inside of a Graph, shared by its operations, its tensors and its builder. */

import { TensorFlowError } from "../../ffi/error.ts";
import { type Allocation, Handle } from "../../ffi/handle.ts";
import { cString } from "../../ffi/memory.ts";
import type { Pointer } from "../../ffi/runtime/native.ts";
import { graphs } from "../../ffi/symbols/graph.ts";
import { UniqueNames } from "../graphdef/unique_names.ts";
import type { NativeFunction } from "./function_library.ts";
import type { Graph } from "./graph.ts";
import { FROM_GRAPH, Operation } from "./operation.ts";

/** About what a node costs in native memory, which the collector is made to feel. */
const NODE_BYTES = 2048;

export class GraphState {
  readonly graph: Graph;
  /** The Graph's own reference. A session holds another. */
  readonly handle: Handle;
  /** The functions that have been copied in, which it keeps alive. */
  readonly functions: Map<string, NativeFunction> = new Map();
  /** Set for the graph of a trace: what was traced. */
  traceName: string | undefined;
  readonly #pointer = graphs.TF_NewGraph();
  /** Apart from `this`, which the handle's finalizer must not keep alive. */
  readonly #life: Life = { freed: false, held: [] };
  readonly #operations = new Map<Pointer, Operation>();
  readonly #names = new UniqueNames([], { isTaken: (name) => this.find(name) !== undefined });
  #bytes = 0;

  constructor(graph: Graph) {
    this.graph = graph;
    this.handle = Handle.own(this.#pointer, { name: "Graph", free: freeing(this.#life) });
  }

  /** Valid while the Graph, or a session on it, is alive. */
  get pointer(): Pointer {
    if (!this.#life.freed) return this.#pointer;
    if (this.traceName !== undefined) throw escapedTrace(this.traceName);
    throw new TensorFlowError("FAILED_PRECONDITION", "Cannot use this Graph: it has been disposed");
  }

  /** Counts native memory that the graph has taken. */
  grow(bytes: number, nodes = 0): void {
    this.#bytes += bytes + nodes * NODE_BYTES;
    if (!this.handle.disposed) this.handle.allocation.resize(this.#bytes);
  }

  holdFunction(fn: NativeFunction): void {
    this.functions.set(fn.name, fn);
    this.#life.held.push(fn.allocation.retain());
  }

  /** The one Operation that stands for a node. */
  operationAt(pointer: Pointer): Operation {
    let operation = this.#operations.get(pointer);
    if (!operation) {
      operation = new Operation(FROM_GRAPH, this, pointer);
      this.#operations.set(pointer, operation);
    }
    return operation;
  }

  find(name: string): Operation | undefined {
    const pointer = graphs.TF_GraphOperationByName(this.pointer, cString(name));
    return pointer ? this.operationAt(pointer) : undefined;
  }

  operations(): Operation[] {
    const position = new BigUint64Array(1);
    const all: Operation[] = [];
    for (;;) {
      const pointer = graphs.TF_GraphNextOperation(this.pointer, position);
      if (!pointer) return all;
      all.push(this.operationAt(pointer));
    }
  }

  /** `base`, or else the first of `base_1`, `base_2`... that no node or scope has taken. */
  uniqueName(base: string): string {
    return this.#names.claim(base);
  }
}

interface Life {
  freed: boolean;
  readonly held: Allocation[];
}

function freeing(life: Life): (pointer: Pointer) => void {
  return (pointer) => {
    life.freed = true;
    graphs.TF_DeleteGraph(pointer);
    for (const allocation of life.held) allocation.release();
  };
}

export function escapedTrace(name: string): TensorFlowError {
  return new TensorFlowError(
    "FAILED_PRECONDITION",
    `Cannot use a tensor outside the trace of ${name} that made it: it is symbolic, and has no value. Return it from the function instead`,
  );
}
