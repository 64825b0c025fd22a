/** The native side of functions: which graphs hold them, and which the eager context knows. */
import { Allocation, Handle } from "../../ffi/handle.ts";
import { cString } from "../../ffi/memory.ts";
import { native, type Pointer } from "../../ffi/runtime/native.ts";
import { checked, status, takeFailure } from "../../ffi/status.ts";
import { functions } from "../../ffi/symbols/function.ts";
import { context } from "../context/context.ts";
import type { GraphState } from "./graph_state.ts";

/** The functions that eager ops can call by name. */
const registered = new Map<string, NativeFunction>();

/** A `TF_Function`. It keeps the functions that it calls alive, and takes them wherever it goes. */
export class NativeFunction {
  readonly name: string;
  readonly allocation: Allocation;
  readonly #callees: readonly NativeFunction[];
  #isRegistered = false;

  constructor(
    pointer: Pointer,
    name: string,
    { bytes, callees }: { bytes: number; callees: readonly NativeFunction[] },
  ) {
    this.name = name;
    this.#callees = callees;
    for (const callee of callees) callee.allocation.retain();
    this.allocation = new Allocation(pointer, { name: "function", free: () => this.#free(pointer) }, bytes);
  }

  /** A reference that keeps it alive. */
  reference(): Handle {
    return new Handle(this.allocation);
  }

  /** This function and all that it calls, callees first. */
  closure(found: Set<NativeFunction> = new Set()): Set<NativeFunction> {
    if (found.has(this)) return found;
    for (const callee of this.#callees) callee.closure(found);
    return found.add(this);
  }

  register(): void {
    if (this.#isRegistered) return;
    for (const callee of this.#callees) callee.register();
    const from = context();
    checked(`register the function ${this.name}`, (status) =>
      functions.TFE_ContextAddFunction(from, this.allocation.pointer, status),
    );
    this.#isRegistered = true;
    registered.set(this.name, this);
  }

  copyTo(state: GraphState): void {
    if (state.functions.get(this.name) === this) return;
    for (const callee of this.#callees) callee.copyTo(state);
    checked(`add the function ${this.name} to the graph`, (status) =>
      functions.TF_GraphCopyFunction(state.pointer, this.allocation.pointer, native.NULL, status),
    );
    state.holdFunction(this);
  }

  #free(pointer: Pointer): void {
    if (this.#isRegistered) {
      if (registered.get(this.name) === this) registered.delete(this.name);
      functions.TFE_ContextRemoveFunction(context(), cString(this.name), status());
      takeFailure();
    }
    functions.TF_DeleteFunction(pointer);
    for (const callee of this.#callees) callee.allocation.release();
  }
}

/** Lets a graph's node name a function that the eager context knows. */
export function copyRegisteredFunction(name: string, state: GraphState): void {
  if (!state.functions.has(name)) registered.get(name)?.copyTo(state);
}

/** The function that a name means in a graph, or else eagerly. */
export function findFunction(name: string, state: GraphState | undefined): NativeFunction | undefined {
  return state?.functions.get(name) ?? registered.get(name);
}
