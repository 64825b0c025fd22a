import { invalid } from "../../ffi/error.ts";
import { cString } from "../../ffi/memory.ts";
import { native, type Pointer } from "../../ffi/runtime/native.ts";
import { graphs } from "../../ffi/symbols/graph.ts";
import { edits } from "../../ffi/symbols/graph_edit.ts";
import type { AttrValue } from "../../meta/op_def.ts";
import { showShape } from "../../meta/show.ts";
import { refuseStray } from "../base/options.ts";
import type { Tensor } from "../tensor/tensor.ts";
import { checkDeviceName } from "./device_name.ts";
import { addControlInput, type Consumer, consumersOf, controlEdges, updateInput } from "./edges.ts";
import { operationOf, outputOf } from "./endpoints.ts";
import type { Graph } from "./graph.ts";
import type { GraphState } from "./graph_state.ts";
import { inputEndpoints, NODE, type Node, pointerOf } from "./internals.ts";
import { attrOf, attrsOf, clearAttr, setAttr } from "./node_attrs.ts";
import { Endpoint } from "./node_output.ts";
import type { NodeLike } from "./scopes.ts";

const INSPECT: unique symbol = Symbol.for("nodejs.util.inspect.custom");

/** No user can give it, and so no user can have a number taken for a pointer. */
export const FROM_GRAPH: unique symbol = Symbol();

/** A node of a graph. There is one such object for each node, so they compare with `===`. */
export class Operation {
  /** Unique in its graph, with its scopes, such as "layer/MatMul". */
  readonly name: string;
  /** The op that it runs, such as "MatMul". */
  readonly type: string;
  readonly #node: Node;

  /** @internal */
  constructor(key: typeof FROM_GRAPH, state: GraphState, pointer: Pointer) {
    if (key !== FROM_GRAPH)
      throw invalid("Cannot construct an Operation: get one with graph.operation(name)");
    this.name = native.readCString(graphs.TF_OperationName(pointer));
    this.type = native.readCString(graphs.TF_OperationOpType(pointer));
    const length = graphs.TF_OperationNumOutputs(pointer);
    this.#node = {
      state,
      pointer,
      endpoints: Array.from({ length }, (_, index) => new Endpoint(this, index)),
    };
  }

  /** @internal */
  get [NODE](): Node {
    return this.#node;
  }

  /** The graph that it belongs to. */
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

  /** The nodes that it waits for, in order of name. */
  get controlInputs(): Operation[] {
    return controlEdges(this, "Inputs");
  }

  /** The nodes that wait for it, in order of name. */
  get controlOutputs(): Operation[] {
    return controlEdges(this, "Outputs");
  }

  /** What reads one of its outputs, in order of name. */
  consumers(output = 0, ...extra: []): Consumer[] {
    refuseStray("run Operation.consumers", [output], extra);
    return consumersOf(this, output);
  }

  /** Its attrs as plain values, defaults included. */
  get attrs(): Record<string, AttrValue> {
    return attrsOf(this);
  }

  /** One attr as a plain value. */
  attr(name: string, ...extra: []): AttrValue {
    refuseStray("run Operation.attr", [name], extra);
    return attrOf(this, name);
  }

  /** Changes an attr, to a value that keeps the node's dtypes and static shapes true. */
  setAttr(name: string, value: unknown, ...extra: []): void {
    refuseStray("run Operation.setAttr", [name, value], extra);
    setAttr(this, name, value);
  }

  /** Puts an attr back to its default, or removes one of the runtime's, such as `_class`. */
  clearAttr(name: string, ...extra: []): void {
    refuseStray("run Operation.clearAttr", [name], extra);
    clearAttr(this, name);
  }

  /** Makes an input read another tensor, of the same dtype and a compatible shape. */
  updateInput(index: number, tensor: NodeLike, ...extra: []): void {
    refuseStray("run Operation.updateInput", [index, tensor], extra);
    updateInput(this, index, outputOf(this.graph, tensor));
  }

  /** Makes it wait for another node. */
  addControlInput(node: NodeLike, ...extra: []): void {
    refuseStray("run Operation.addControlInput", [node], extra);
    addControlInput(this, operationOf(this.graph, node));
  }

  /** Makes it wait for its inputs only. */
  removeControlInputs(...extra: []): void {
    refuseStray("run Operation.removeControlInputs", [], extra);
    edits.TF_RemoveAllControlInputs(this.#node.state.pointer, this.#node.pointer);
  }

  /** Asks for a device, such as "CPU:0", or with "" for none. */
  setDevice(device: string, ...extra: []): void {
    refuseStray("run Operation.setDevice", [device], extra);
    const name = checkDeviceName(device, `set the device of ${this.name}`);
    edits.TF_SetRequestedDevice(this.#node.state.pointer, this.#node.pointer, cString(name));
  }

  /** Such as `Operation(y = Neg(x:0, ^init) -> float32 [3])`. */
  toString(): string {
    const { state, endpoints } = this.#node;
    if (state.handle.disposed) return `Operation(${this.name} = ${this.type}, of a disposed graph)`;
    const inputs = [
      ...inputEndpoints(this).map(({ name }) => name),
      ...this.controlInputs.map(({ name }) => `^${name}`),
    ];
    const outputs = endpoints.map((output) => `${output.dtype} ${showShape(output.shape())}`).join(", ");
    return `Operation(${this.name} = ${this.type}(${inputs.join(", ")})${outputs && ` -> ${outputs}`})`;
  }

  [INSPECT](): string {
    return this.toString();
  }
}
