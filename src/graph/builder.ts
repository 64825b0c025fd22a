/** The executor that adds each op to a graph instead of running it. */
import { invalid, TensorFlowError } from "../../ffi/error.ts";
import { cString } from "../../ffi/memory.ts";
import { status, takeFailure } from "../../ffi/status.ts";
import { graphs } from "../../ffi/symbols/graph.ts";
import { DTYPES, type DType } from "../../meta/dtypes.ts";
import { LIMITS } from "../../meta/limits.ts";
import { type Attrs, type FunctionRef, isList, type TensorData } from "../../meta/op_def.ts";
import { currentDevice, withDevice } from "../context/devices.ts";
import { encodedAttrs } from "../ops/native_attrs.ts";
import { GRAPH_WORKAROUNDS, TRACE_WORKAROUNDS } from "../ops/one_dnn/mod.ts";
import { tidyMessage } from "../ops/op_errors.ts";
import type { Call } from "../ops/plan.ts";
import { raw } from "../ops/raw.ts";
import { splitByCounts } from "../ops/settle.ts";
import { type Executor, inMode, mode } from "../ops/state.ts";
import { toData } from "../tensor/create.ts";
import { outsideTidy } from "../tensor/scope.ts";
import { backingOf, dataOf, type Tensor } from "../tensor/tensor.ts";
import { endpointArray, endpointOf } from "./endpoints.ts";
import { copyRegisteredFunction } from "./function_library.ts";
import { escapedTrace, type GraphState } from "./graph_state.ts";
import { assertionsFor, withWorkaround } from "./guard_node.ts";
import { nodeOf, pointerOf } from "./internals.ts";
import type { Endpoint } from "./node_output.ts";
import type { Operation } from "./operation.ts";
import { admitRemovedOp } from "./removed_ops.ts";

/** What the scopes around a call add to its node. */
export interface NodeScope {
  /** "" or ends in a slash. */
  readonly prefix: string;
  readonly controlInputs: readonly Operation[];
  readonly colocated: readonly Operation[];
  /** Arrays that collect the nodes as they are added. */
  readonly collectors: readonly Operation[][];
}

const ROOT_SCOPE: NodeScope = { prefix: "", controlInputs: [], colocated: [], collectors: [] };

export function checkNodeName(name: unknown, attempt: string): string {
  if (typeof name === "string" && /^[A-Za-z0-9.][\w.\-/>]*$/.test(name)) return name;
  throw invalid(
    `Cannot ${attempt}: ${JSON.stringify(name)} is not a valid name. It starts with a letter or digit, and goes on with those and _ . - /`,
  );
}

/** The builder of the graph or trace in progress. */
export function currentBuilder(): GraphBuilder | undefined {
  return mode.executor instanceof GraphBuilder ? mode.executor : undefined;
}

export class GraphBuilder implements Executor {
  readonly addsNodes = true;
  readonly state: GraphState;
  scope: NodeScope = ROOT_SCOPE;
  /** Set to leave the nodes wherever the function runs, whatever device they ask for. */
  ignoresDevices = false;
  /** What stands here for each tensor from outside, by its id. */
  readonly #captured = new Map<number, Endpoint>();

  constructor(state: GraphState) {
    this.state = state;
  }

  execute(call: Call, inputs: readonly Tensor[], name: string | undefined): Tensor[] {
    const operation = this.addNode(
      call,
      inputs.map((input) => this.endpointFor(input)),
      name,
    );
    for (const collected of this.scope.collectors) collected.push(operation);
    return operation.outputs;
  }

  literal(value: unknown, dtype: DType): Tensor {
    return constantNode(toData(value, { dtype }));
  }

  /** The output that stands for a tensor in this graph. */
  endpointFor(tensor: Tensor): Endpoint {
    const own = endpointOf(tensor);
    if (own?.state === this.state) return own;
    const backing = backingOf(tensor);
    backing.partialShape(); // Throws if it is disposed.
    let endpoint = this.#captured.get(backing.id);
    if (!endpoint) {
      endpoint = this.unscoped(() => this.capture(tensor));
      this.#captured.set(backing.id, endpoint);
    }
    return endpoint;
  }

  /** Adds nodes that any part of the graph may use, and that no tape sees. */
  unscoped<T>(add: () => T): T {
    const { scope } = this;
    this.scope = ROOT_SCOPE;
    try {
      return inMode({ executor: this, recorders: [] }, () => withDevice("", () => outsideTidy(add)));
    } finally {
      this.scope = scope;
    }
  }

  /** The eager value with which to initialise a Variable that is created here. */
  initialValue(_: Tensor): Tensor {
    throw invalid(
      "Cannot create a Variable in a graph: a session has state of its own. Use tf.ops.VarHandleOp",
    );
  }

  /** Brings in a tensor from outside the graph. An eager one becomes a constant. */
  protected capture(tensor: Tensor): Endpoint {
    const foreign = endpointOf(tensor);
    if (foreign?.state.traceName !== undefined) throw escapedTrace(foreign.state.traceName);
    if (foreign) throw invalid(`Cannot use ${foreign.name}: it belongs to another graph`);
    if (DTYPES[tensor.dtype].kind !== "opaque") return endpointOf(constantNode(dataOf(tensor)))!;
    throw invalid(
      `Cannot use an eager ${tensor.dtype} handle in a graph: a session has state of its own. ` +
        "Build the state in the graph, as with tf.ops.VarHandleOp, or use tf.compile, which captures Variables",
    );
  }

  /** A name that is given is used as it is, since it is how the node will be found. */
  protected nameFor(type: string, given: string | undefined): string {
    if (given === undefined) return this.state.uniqueName(this.scope.prefix + type.replace(/^_+/, ""));
    const name = checkNodeName(this.scope.prefix + given, `name a ${type} node`);
    if (!this.state.find(name)) return name;
    throw invalid(`Cannot add ${type}: the graph already has a node named ${JSON.stringify(name)}`, type);
  }

  protected addNode(
    call: Call,
    inputs: readonly Endpoint[],
    given: string | undefined,
    after: readonly Operation[] = [],
  ): Operation {
    const add = (one: Call, from: readonly Endpoint[], more: readonly Operation[] = []) =>
      this.#add(one, from, undefined, [...after, ...more]);
    const assertions = assertionsFor(call, inputs, add);
    const workarounds = this.state.traceName === undefined ? GRAPH_WORKAROUNDS : TRACE_WORKAROUNDS;
    const [safe, from] = withWorkaround(workarounds.get(call.def.name), [call, inputs], (one, from) =>
      add(one, from, one.def === call.def ? assertions : []),
    );
    return this.#add(safe, from, given, [...after, ...assertions]);
  }

  #add(
    call: Call,
    inputs: readonly Endpoint[],
    given: string | undefined,
    after: readonly Operation[],
  ): Operation {
    const { state, scope } = this;
    const { def } = call;
    const name = this.nameFor(def.name, given);
    admitRemovedOp(state, def);
    const attrs = encodedAttrs(call, this.extraAttrs(call, name));
    const bytes = attrs.reduce((sum, [, value]) => sum + value.length, 0);
    if (bytes > LIMITS.messageBytes) {
      throw new TensorFlowError(
        "RESOURCE_EXHAUSTED",
        `Cannot add ${name}: a node holds at most 2 GB. Feed the value instead`,
        { op: def.name },
      );
    }
    for (const attr of def.attrs) {
      if (!attr.type.includes("func")) continue;
      for (const ref of [call.attrs[attr.name]].flat() as FunctionRef[])
        copyRegisteredFunction(ref.name, state);
    }

    // Nothing may throw from here to the end of the description, which only finishing it frees.
    const node = graphs.TF_NewOperation(state.pointer, cString(def.name), cString(name));
    splitByCounts(inputs, call.inputCounts).forEach((arg, i) => {
      if (isList(def.inputs[i]!)) graphs.TF_AddInputList(node, endpointArray(arg).bytes, arg.length);
      else graphs.TF_AddInput(node, pointerOf(arg[0]!.operation), arg[0]!.index);
    });
    for (const other of new Set([...scope.controlInputs, ...after]))
      graphs.TF_AddControlInput(node, pointerOf(other));
    for (const [key, value] of attrs) graphs.TF_SetAttrValueProto(node, key, value, value.length, status());
    for (const other of scope.colocated) graphs.TF_ColocateWith(node, pointerOf(other));
    if (currentDevice() && !this.ignoresDevices) graphs.TF_SetDevice(node, cString(currentDevice()));
    const pointer = graphs.TF_FinishOperation(node, status());
    const failure = takeFailure();
    if (failure) {
      throw new TensorFlowError(failure.code, `Cannot add ${def.name}: ${tidyMessage(failure.message)}`, {
        op: def.name,
      });
    }
    state.grow(bytes, 1);
    const operation = state.operationAt(pointer);
    if (def.name === "Identity" && inputs[0]!.dtype === "resource")
      nodeOf(operation).endpoints[0]!.contents = inputs[0]!.contents;
    return operation;
  }

  /** Variables with no `shared_name` would else all be the same variable. */
  protected extraAttrs({ def, attrs }: Call, name: string): Attrs | undefined {
    return def.name === "VarHandleOp" && attrs.shared_name === "" ? { shared_name: name } : undefined;
  }
}

/** Adds a `Const` to the graph in progress. No `tidy` owns the result. */
export function constantNode(value: TensorData, name?: string): Tensor {
  return outsideTidy(() => raw.Const({ value, dtype: value.dtype, name }));
}
