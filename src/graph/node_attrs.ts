/** Reading and changing the attrs of a finished node. C would take any value, and a kernel abort on it. */

import { fillBuffer, withBuffer } from "../../ffi/buffer.ts";
import { invalid, TensorFlowError } from "../../ffi/error.ts";
import { cString } from "../../ffi/memory.ts";
import { checked } from "../../ffi/status.ts";
import { graphs } from "../../ffi/symbols/graph.ts";
import { edits } from "../../ffi/symbols/graph_edit.ts";
import { decodeAttr, encodeAttr, guessType, kindOf } from "../../meta/attr_value.ts";
import { checkAttr } from "../../meta/attrs.ts";
import { decodeOpDef } from "../../meta/decode_op_def.ts";
import type { AttrDef, AttrValue, FunctionRef, OpDef, PartialShape, TensorData } from "../../meta/op_def.ts";
import { findOpDef } from "../../meta/registry.ts";
import { show, showShape } from "../../meta/show.ts";
import { didYouMean } from "../../meta/suggest.ts";
import { WireReader, WireWriter } from "../../meta/wire.ts";
import { AS_FUNCTION } from "../ops/settle.ts";
import { toData } from "../tensor/create.ts";
import { dataOf, Tensor } from "../tensor/tensor.ts";
import { GraphDef, MapEntry, NodeDef, VersionDef } from "./fields.ts";
import { copyRegisteredFunction } from "./function_library.ts";
import type { Graph } from "./graph.ts";
import { inputEndpoints, nodeOf, pointerOf } from "./internals.ts";
import type { Operation } from "./operation.ts";

/** Serialized AttrValues by name. */
type RawAttrs = Map<string, Uint8Array>;

function rawAttrs(operation: Operation): RawAttrs {
  const bytes = fillBuffer((buffer) =>
    checked(`read the attrs of ${operation.name}`, (status) =>
      graphs.TF_OperationToNodeDef(pointerOf(operation), buffer, status),
    ),
  );
  const attrs: RawAttrs = new Map();
  for (const node = new WireReader(bytes); node.next(); ) {
    if (node.field !== NodeDef.attr) continue;
    let name = "";
    for (const entry = node.message(); entry.next(); ) {
      if (entry.field === MapEntry.key) name = entry.string();
      else attrs.set(name, entry.bytes());
    }
  }
  return attrs;
}

export function attrsOf(operation: Operation): Record<string, AttrValue> {
  const raw = rawAttrs(operation);
  const entries = [...raw.keys()].sort().map((name) => [name, decodeAttr(raw.get(name)!)]);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

export function attrOf(operation: Operation, name: string): AttrValue {
  const raw = rawAttrs(operation);
  const value = decodeAttr(raw.get(name) ?? new Uint8Array());
  if (value !== undefined) return value;
  throw unknownAttr(`read attr ${show(name)} of ${operation.name}`, name, [...raw.keys()].sort());
}

function unknownAttr(attempt: string, name: string, known: string[]): TensorFlowError {
  const advice = didYouMean(String(name), known) || ` It has ${known.join(", ") || "none"}`;
  return new TensorFlowError("NOT_FOUND", `Cannot ${attempt}: there is no such attr.${advice}`);
}

/** The definition of a node's op, or the signature of the function that it calls. */
function defOf(operation: Operation): OpDef {
  const read = () =>
    fillBuffer((buffer) =>
      checked(`find the op ${operation.type}`, (status) =>
        edits.TF_GraphGetOpDef(nodeOf(operation).state.pointer, cString(operation.type), buffer, status),
      ),
    );
  return findOpDef(operation.type) ?? decodeOpDef(read());
}

/** Gives `undefined` for an attr of the runtime, which starts with an underscore and which no op lists. */
export function declaredAttr(operation: Operation, name: string, attempt: string): AttrDef | undefined {
  const { attrs } = defOf(operation);
  const attr = attrs.find((known) => known.name === name);
  if (attr || /^_[A-Za-z]\w*$/.test(name)) return attr;
  throw unknownAttr(
    attempt,
    name,
    attrs.map((known) => known.name),
  );
}

export function setAttr(operation: Operation, name: string, given: unknown): void {
  const attempt = `set attr ${show(name)} of ${operation.name}`;
  const attr = declaredAttr(operation, name, attempt) ?? { name, type: guessType(given as AttrValue) };
  const adapt = (_: AttrDef, value: unknown) => plainValue(operation, attr, value);
  let value: AttrValue;
  try {
    value = checkAttr(operation.type, attr, given, adapt);
  } catch (cause) {
    if (!(cause instanceof TensorFlowError)) throw cause;
    const message = cause.message.replace(`run ${operation.type}`, () => attempt);
    throw new TensorFlowError(cause.code, message, { op: operation.type });
  }
  if (kindOf(attr.type) === "func") {
    for (const ref of [value].flat() as FunctionRef[])
      copyRegisteredFunction(ref.name, nodeOf(operation).state);
  }
  writeAttr(operation, { attr, value }, attempt);
}

/** An attr of the op goes back to its default, as kernels count on finding every one. */
export function clearAttr(operation: Operation, name: string): void {
  const attempt = `clear attr ${show(name)} of ${operation.name}`;
  const attr = declaredAttr(operation, name, attempt);
  if (!attr) {
    const { state, pointer } = nodeOf(operation);
    checked(attempt, (status) => edits.TF_ClearAttr(state.pointer, pointer, cString(name), status));
  } else if (attr.default === undefined) {
    throw invalid(`Cannot ${attempt}: ${operation.type} requires it`, operation.type);
  } else {
    writeAttr(operation, { attr, value: attr.default }, attempt);
  }
}

function plainValue(operation: Operation, attr: AttrDef, value: unknown): unknown {
  if (kindOf(attr.type) === "func") {
    return operation.graph.build(
      () => (value as { [AS_FUNCTION]?(): FunctionRef })?.[AS_FUNCTION]?.() ?? value,
    );
  }
  if (value instanceof Tensor) return dataOf(value);
  if (typeof value === "object" && value && "content" in value) return value;
  return toData(value, { dtype: (operation.attrs[attr.name] as TensorData | undefined)?.dtype });
}

function writeAttr(
  operation: Operation,
  { attr, value }: { attr: AttrDef; value: AttrValue },
  attempt: string,
): void {
  const { state, pointer } = nodeOf(operation);
  const bytes = encodeAttr(attr.type, value);
  if (!attr.name.startsWith("_")) {
    const attrs = rawAttrs(operation);
    const old = decodeAttr(attrs.get(attr.name) ?? new Uint8Array());
    const { inputs, outputs } = defOf(operation);
    const isCount = [...inputs, ...outputs].some((arg) => arg.numberAttr === attr.name);
    const retyped =
      attr.type === "tensor"
        ? (value as TensorData).dtype !== (old as TensorData | undefined)?.dtype
        : (isCount || kindOf(attr.type) === "type") && String(value) !== String(old);
    if (retyped) {
      const fixed = isCount ? "number of tensors" : "dtypes";
      throw invalid(
        `Cannot ${attempt}: that would change the node's ${fixed}. Add a new node instead`,
        operation.type,
      );
    }
    checkShapes(operation, [attrs, new Map(attrs).set(attr.name, bytes)], attempt);
  }
  withBuffer(bytes, (buffer) =>
    checked(attempt, (status) =>
      edits.TF_SetAttr(state.pointer, pointer, cString(attr.name), buffer, status),
    ),
  );
}

/** Shapes are inferred once, as a node is added. An edit must leave them true. */
function checkShapes(
  operation: Operation,
  [oldAttrs, newAttrs]: [RawAttrs, RawAttrs],
  attempt: string,
): void {
  const before = inferShapes(operation, oldAttrs);
  // A call, or a node that takes a reference, cannot be tried on its own.
  if (before instanceof TensorFlowError) return;
  const after = inferShapes(operation, newAttrs);
  if (after instanceof TensorFlowError) {
    throw invalid(
      after.message.replace("import a graph", () => attempt),
      operation.type,
    );
  }
  before.forEach((old, i) => {
    const shape = after[i]!;
    if (!old || (shape?.length === old.length && old.every((size, axis) => size < 0 || size === shape[axis])))
      return;
    const change = `the shape of ${operation.name}:${i} from ${showShape(old)} to ${showShape(shape)}`;
    throw invalid(`Cannot ${attempt}: that would change ${change}. Add a new node instead`, operation.type);
  });
}

/** Tries a node with these attrs in a graph of its own, on stand-ins for its inputs. */
function inferShapes(operation: Operation, attrs: RawAttrs): PartialShape[] | TensorFlowError {
  const def = new WireWriter();
  const add = (name: string, type: string, values: Iterable<[string, Uint8Array]>, inputs: string[] = []) => {
    const node = new WireWriter().bytes(NodeDef.name, name).bytes(NodeDef.op, type);
    for (const input of inputs) node.bytes(NodeDef.input, input);
    for (const [key, value] of values) {
      if (!key.startsWith("_"))
        node.bytes(NodeDef.attr, new WireWriter().bytes(MapEntry.key, key).bytes(MapEntry.value, value));
    }
    def.bytes(GraphDef.node, node);
    return name;
  };
  const inputs = inputEndpoints(operation).map((input, i) => {
    const name = `${operation.name}/input_${i}`;
    const dtype: [string, Uint8Array] = ["dtype", encodeAttr("type", input.dtype)];
    // Shapes follow from the values of integer inputs, such as axes.
    using value = /^int(32|64)$/.test(input.dtype) ? input.constant() : undefined;
    if (value) return add(name, "Const", [dtype, ["value", encodeAttr("tensor", dataOf(value))]]);
    return add(name, "Placeholder", [dtype, ["shape", encodeAttr("shape", input.shape())]]);
  });
  add(operation.name, operation.type, attrs, inputs);
  def.bytes(GraphDef.versions, new WireWriter().int(VersionDef.producer, operation.graph.versions.producer));
  try {
    // The class is reached through an instance, as its module imports this one.
    using trial = (operation.graph.constructor as typeof Graph).from(def.finish());
    return nodeOf(trial.operation(operation.name)).endpoints.map((output) => output.shape());
  } catch (error) {
    if (error instanceof TensorFlowError) return error;
    throw error;
  }
}
