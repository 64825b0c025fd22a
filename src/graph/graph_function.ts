import { fillBuffer } from "../../ffi/buffer.ts";
import { invalid } from "../../ffi/error.ts";
import type { Handle } from "../../ffi/handle.ts";
import { cString, Slots } from "../../ffi/memory.ts";
import { native, type Pointer } from "../../ffi/runtime/native.ts";
import { checked } from "../../ffi/status.ts";
import { functions } from "../../ffi/symbols/function.ts";
import { encodeAttr, guessType } from "../../meta/attr_value.ts";
import { decodeOpDef } from "../../meta/decode_op_def.ts";
import type { AttrDef, Attrs, FunctionRef, OpDef } from "../../meta/op_def.ts";
import { show } from "../../meta/show.ts";
import { WireReader } from "../../meta/wire.ts";
import { checkOptions } from "../base/options.ts";
import { guardFunctionDef } from "../graphdef/guards/mod.ts";
import { dispatch } from "../ops/dispatch.ts";
import { Plan } from "../ops/plan.ts";
import { AS_FUNCTION } from "../ops/settle.ts";
import type { Input } from "../ops/types.ts";
import { group } from "../tensor/scope.ts";
import type { Tensor } from "../tensor/tensor.ts";
import { currentBuilder } from "./builder.ts";
import { type Endpoint, endpointArray } from "./endpoints.ts";
import { FunctionDef } from "./fields.ts";
import { NativeFunction } from "./function_library.ts";
import type { GraphState } from "./graph_state.ts";
import { pointerOf } from "./internals.ts";
import type { Operation } from "./operation.ts";

/** What the runtime reads on a call to any function. */
const CALL_ATTRS: readonly AttrDef[] = [
  { name: "config_proto", type: "string", default: "" },
  { name: "executor_type", type: "string", default: "" },
];

/** No user can give it, and so no user can have a number taken for a pointer. */
const INTERNAL: unique symbol = Symbol();

let readNative: (fn: GraphFunction) => NativeFunction;

/**
 * A TensorFlow function: a piece of graph that is called as one op, eagerly or in another graph, and that
 * any `func` attr takes. `graph.toFunction` makes one, and `GraphFunction.from` reads a FunctionDef.
 */
export class GraphFunction implements Disposable {
  readonly name: string;
  /** Its inputs, outputs and attrs, as an op has them. */
  readonly signature: OpDef;
  readonly #native: NativeFunction;
  readonly #handle: Handle;
  readonly #plan: Plan;

  static {
    readNative = (fn) => fn.#handle.allocation && fn.#native;
  }

  /** @internal */
  constructor(key: typeof INTERNAL, pointer: Pointer, callees: readonly NativeFunction[]) {
    if (key !== INTERNAL)
      throw invalid("Cannot construct a GraphFunction: call graph.toFunction or GraphFunction.from instead");
    const bytes = functionDefOf(pointer);
    const def = new WireReader(bytes);
    this.signature = decodeOpDef(
      def.next() && def.field === FunctionDef.signature ? def.bytes() : new Uint8Array(),
    );
    this.name = this.signature.name;
    // The context and its kernels hold several copies.
    this.#native = new NativeFunction(pointer, this.name, { bytes: 16 * bytes.length, callees });
    this.#handle = this.#native.reference();
    this.#plan = new Plan({ ...this.signature, attrs: [...this.signature.attrs, ...CALL_ATTRS] });
  }

  /** Reads a serialized FunctionDef. `calls` are the functions that its nodes name. */
  static from(bytes: Uint8Array, options: { calls?: readonly GraphFunction[] } = {}): GraphFunction {
    const attempt = "import a function";
    checkOptions(attempt, options, ["calls"]);
    if (!(bytes instanceof Uint8Array) || bytes.length === 0) {
      throw invalid(
        `Cannot ${attempt}: it takes the bytes of a FunctionDef, not ${bytes?.length === 0 ? "no bytes" : show(bytes)}`,
      );
    }
    return importFunction(guardFunctionDef(bytes), (options.calls ?? []).map(nativeOf), attempt);
  }

  /** The serialized FunctionDef. */
  toBytes(): Uint8Array {
    return functionDefOf(this.#handle.pointer);
  }

  /** Runs it, or adds a call to the graph in progress. Gives its outputs, with lists spread out. */
  call(inputs: readonly Input[] = [], attrs?: Readonly<Record<string, unknown>>): Tensor[] & Disposable {
    const { length } = this.signature.inputs;
    if (!Array.isArray(inputs) || inputs.length !== length) {
      throw invalid(
        `Cannot call ${this.name}: it takes an array of ${length} inputs, not ${show(inputs)}`,
        this.name,
      );
    }
    this[AS_FUNCTION]();
    return group([dispatch(this.#plan, inputs, attrs) ?? []].flat(2));
  }

  /** Lets eager ops and graphs name it in a `func` attr, until it is disposed. */
  register(): void {
    nativeOf(this).register();
  }

  /** Graphs and functions that call it keep their own references. */
  dispose(): void {
    this.#plan.dispose();
    this.#handle.dispose();
  }

  [Symbol.dispose](): void {
    this.dispose();
  }

  [AS_FUNCTION](): FunctionRef {
    const builder = currentBuilder();
    if (builder) nativeOf(this).copyTo(builder.state);
    else this.register();
    return { name: this.name };
  }
}

/** Throws if the function is disposed. */
export function nativeOf(fn: GraphFunction): NativeFunction {
  return readNative(fn);
}

export function importFunction(
  bytes: Uint8Array,
  callees: readonly NativeFunction[],
  attempt: string,
): GraphFunction {
  const pointer = checked(attempt, (status) =>
    functions.TF_FunctionImportFunctionDef(bytes, bytes.length, status),
  );
  return new GraphFunction(INTERNAL, pointer, callees);
}

export function functionDefOf(pointer: Pointer): Uint8Array {
  return fillBuffer((buffer) =>
    checked("serialize a function", (status) => functions.TF_FunctionToFunctionDef(pointer, buffer, status)),
  );
}

/** The part of a graph that becomes a function. */
export interface FunctionBody {
  readonly name: string;
  readonly inputs: readonly Endpoint[];
  readonly outputs: readonly Endpoint[];
  readonly outputNames?: readonly string[];
  /** By default every node that is not an input. */
  readonly nodes?: readonly Operation[];
  /** Nodes that run even if no output needs them. */
  readonly controlOutputs?: readonly Operation[];
  /** Attrs of the function itself, such as `_XlaMustCompile`. */
  readonly attrs?: Attrs;
}

export function functionFromGraph(state: GraphState, body: FunctionBody): GraphFunction {
  const { name, inputs, outputs, nodes, controlOutputs = [], attrs = {} } = body;
  const names = body.outputNames?.map(pinnedString);
  const attempt = `make the function ${name}`;
  const pointer = checked(attempt, (status) =>
    // biome-ignore format: one group of parameters to a line
    functions.TF_GraphToFunctionWithControlOutputs(
      state.pointer, cString(name), 0,
      nodes?.length ?? -1, nodes ? Slots.of(nodes.map(pointerOf)).bytes : null,
      inputs.length, endpointArray(inputs).bytes,
      outputs.length, endpointArray(outputs).bytes, names ? Slots.of(names.map(({ address }) => address)).bytes : null,
      controlOutputs.length, Slots.of(controlOutputs.map(pointerOf)).bytes, null,
      native.NULL, native.NULL, status,
    ),
  );
  names?.splice(0); // A use after the call, so that they live through it.
  for (const [key, value] of Object.entries(attrs)) {
    const bytes = encodeAttr(guessType(value), value);
    checked(attempt, (status) =>
      functions.TF_FunctionSetAttrValueProto(pointer, cString(key), bytes, bytes.length, status),
    );
  }
  return new GraphFunction(INTERNAL, pointer, [...state.functions.values()]);
}

/** A C string at a fixed address. */
function pinnedString(text: string): Slots {
  const bytes = cString(text);
  const slots = new Slots(Math.ceil(bytes.length / 8));
  slots.bytes.set(bytes);
  return slots;
}
