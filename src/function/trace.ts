/** A graph that is being built from a JS function, with a journal from which it can be built again. */

import { invalid, TensorFlowError } from "../../ffi/error.ts";
import type { Handle } from "../../ffi/handle.ts";
import { DTYPES, type DType } from "../../meta/dtypes.ts";
import type { FunctionRef } from "../../meta/op_def.ts";
import { idOf } from "../autodiff/backprop.ts";
import type { Entry, Journal } from "../autodiff/journal.ts";
import { currentDevice, withDevice } from "../context/devices.ts";
import { constantNode, currentBuilder, GraphBuilder } from "../graph/builder.ts";
import { type Endpoint, endpointOf } from "../graph/endpoints.ts";
import { Graph, stateOf } from "../graph/graph.ts";
import type { GraphState } from "../graph/graph_state.ts";
import type { Operation } from "../graph/operation.ts";
import { staticShape } from "../graph/sizes.ts";
import { perform } from "../ops/dispatch.ts";
import { literalKey } from "../ops/literals.ts";
import type { Call } from "../ops/plan.ts";
import { raw } from "../ops/raw.ts";
import { eagerly, inMode, mode } from "../ops/state.ts";
import { adopt, gathering } from "../tensor/scope.ts";
import { dataOf, isEager, retain, type Tensor } from "../tensor/tensor.ts";
import { elementCount } from "../tensor/values.ts";
import { addBand, misleadsInference } from "./band_shapes.ts";
import { Effects } from "./effects.ts";
import { describe, typeOf, type ValueType } from "./value_type.ts";

/** A journal's entry, with the scope that it ran in. */
export interface Noted extends Entry {
  readonly device: string;
  readonly endpoints: readonly Endpoint[];
}

export interface TraceOptions {
  /** The tensors from outside that become inputs, by id. The branches of one op share them. */
  readonly captures?: Map<number, Tensor>;
  /** For a backward pass: the finished trace whose tensors it may use. */
  readonly forward?: Trace;
  readonly mayCreateVariables?: boolean;
  /** The arguments of the call that is being traced, from which a Variable may take its initial value. */
  readonly actuals?: readonly Tensor[];
}

/** A constant of up to this many elements is copied in, so that shapes can follow from it. */
const SMALL = 256;

/** Their shape functions refuse some calls that work eagerly, unless they are told nothing of the inputs. */
const STRICTER_THAN_KERNEL = /^(EnsureShape|RaggedTensorToTensor|MatrixSetDiagV[23])$/;

export class Trace extends GraphBuilder implements Journal, Disposable {
  readonly name: string;
  readonly params: readonly Tensor[];
  readonly entries: Noted[] = [];
  readonly effects: Effects = new Effects();
  readonly captures: Map<number, Tensor>;
  /** The eager values of the tensors from outside that were copied in as constants, by id. */
  readonly embedded: Map<number, Tensor> = new Map();
  readonly #parent = currentBuilder();
  readonly #options: TraceOptions;
  readonly #holds: Handle[] = [];
  readonly #literals = new Map<string, Tensor>();

  constructor(name: string, types: readonly ValueType[], options: TraceOptions = {}) {
    super(stateOf(new Graph()));
    this.name = name;
    this.state.traceName = name;
    this.#options = options;
    this.captures = options.captures ?? new Map();
    this.params = types.map((type) => this.unscoped(() => input(type, "arg")));
  }

  /** Runs `body` on the params. The eager tensors that it makes are freed, as by `tidy`. */
  run(body: (params: Tensor[]) => Tensor[]): Tensor[] {
    const made: Tensor[] = [];
    try {
      const traced = () => body(this.params.map(retain)).map(retain);
      const results = gathering(made, () => inMode({ executor: this, recorders: [this] }, traced));
      for (const result of results) this.endpointFor(result);
      return results;
    } finally {
      for (const tensor of made) if (isEager(tensor)) tensor.dispose();
    }
  }

  /** TensorFlow's time to prepare a function grows with its nodes, so equal literals share one. */
  override literal(value: unknown, dtype: DType): Tensor {
    const key = literalKey(value);
    // One that the journal did not see could not be replayed.
    if (key === undefined || !mode.recorders.includes(this)) return super.literal(value, dtype);
    const typedKey = `${dtype} ${typeof key} ${key} ${currentDevice()}`;
    if (!this.#literals.has(typedKey)) this.#literals.set(typedKey, super.literal(value, dtype));
    return retain(this.#literals.get(typedKey)!);
  }

  record(call: Call, inputs: readonly Tensor[], outputs: readonly Tensor[]): void {
    const replay = (again: Tensor[]): Tensor[] => {
      this.#lendFunctions(call);
      return perform(call, again);
    };
    this.note({ inputs: [...inputs], outputs, replay });
  }

  note({ inputs, outputs, holds = [], replay }: Entry): void {
    for (const held of holds) this.#holds.push(held.share());
    const endpoints = outputs.map((output) => endpointOf(output)!);
    this.entries.push({ inputs, outputs: [...outputs], replay, device: currentDevice(), endpoints });
  }

  /** Keeps something alive for as long as this trace may be replayed. */
  keep(held: Handle): void {
    this.#holds.push(held);
  }

  /** Makes the functions that a call names known wherever ops are going now. */
  #lendFunctions({ def, attrs }: Call): void {
    const refs = def.attrs.flatMap(({ name, type }) =>
      type.includes("func") ? attrs[name] : [],
    ) as FunctionRef[];
    const target = currentBuilder()?.state;
    for (const { name } of [def, ...refs]) {
      const fn = this.state.functions.get(name);
      if (target) fn?.copyTo(target);
      else fn?.register();
    }
  }

  /** Computes a tensor of this trace eagerly, from the entries that lead to it. */
  override initialValue(tensor: Tensor): Tensor {
    if (this.#options.mayCreateVariables === false) {
      throw new TensorFlowError(
        "FAILED_PRECONDITION",
        `Cannot create a Variable in ${this.name}: only its first trace may. Create it outside the function, or only once`,
      );
    }
    const outer = this.#parent instanceof Trace ? this.#parent : undefined;
    const values = new Map(this.embedded);
    this.#options.actuals?.forEach((actual, i) => void values.set(idOf(this.params[i]!), actual));
    const evaluate = (wanted: Tensor): Tensor => {
      const id = idOf(wanted);
      const entry = values.has(id)
        ? undefined
        : this.entries.findLast(({ endpoints }) => endpoints.some((end) => end.id === id));
      if (entry) {
        const folded = entry.endpoints.length === 1 && entry.endpoints[0]!.constant();
        const inputs = folded ? [] : entry.inputs.map(evaluate);
        const outputs = folded
          ? [adopt(folded)]
          : eagerly(() => withDevice(entry.device, () => entry.replay(inputs, evaluate)));
        for (const [i, output] of outputs.entries()) values.set(entry.endpoints[i]!.id, output);
      }
      const value = values.get(id) ?? this.captures.get(id) ?? wanted;
      if (isEager(value)) return value;
      if (outer && endpointOf(value)!.state !== this.state) return outer.initialValue(value);
      throw invalid(
        `Cannot create a Variable in ${this.name}: its initial value depends on an input that has no value yet`,
      );
    };
    return adopt(retain(evaluate(tensor)));
  }

  protected override capture(tensor: Tensor): Endpoint {
    const foreign = endpointOf(tensor);
    if (foreign && !this.#sees(foreign.state)) return super.capture(tensor);
    const id = idOf(tensor);
    const constant = this.captures.has(id) ? undefined : this.#constantOf(tensor, foreign);
    if (constant) {
      this.embedded.set(id, constant);
      return endpointOf(constantNode(dataOf(constant)))!;
    }
    if (!this.captures.has(id)) this.captures.set(id, retain(tensor));
    return endpointOf(input(typeOf(tensor), "captured"))!;
  }

  /** A float is left as an input, since a tape outside may watch it. None can watch a forward pass's own. */
  #constantOf(tensor: Tensor, foreign: Endpoint | undefined): Tensor | undefined {
    const shape = staticShape(tensor);
    const { kind } = DTYPES[tensor.dtype];
    const isPrivate = foreign !== undefined && foreign.state === this.#options.forward?.state;
    if (!shape || elementCount(shape) > SMALL || !(kind === "int" || kind === "bool" || isPrivate))
      return undefined;
    if (!foreign) return retain(tensor);
    return foreign.operation.type === "Const" ? foreign.constant() : undefined;
  }

  #sees(state: GraphState): boolean {
    const parent = this.#parent;
    if (state === this.#options.forward?.state || state === parent?.state) return true;
    return parent instanceof Trace && parent.#sees(state);
  }

  /** Code that names its nodes may run twice in one trace. */
  protected override nameFor(type: string, given: string | undefined): string {
    return super.nameFor(
      type,
      given && this.state.uniqueName(this.scope.prefix + given).slice(this.scope.prefix.length),
    );
  }

  protected override addNode(call: Call, inputs: readonly Endpoint[], given: string | undefined): Operation {
    const add = (from: readonly Endpoint[]) =>
      this.effects.order(call, (after) => super.addNode(call, from, given, after));
    if (misleadsInference(call, inputs)) return addBand(inputs, add, (f) => this.unscoped(f));
    try {
      return add(inputs);
    } catch (error) {
      if (!STRICTER_THAN_KERNEL.test(call.def.name) || call.attrs.shape) throw error;
      const hide = (input: Endpoint) => raw.PlaceholderWithDefault(input.tensor(), { shape: null });
      return add(inputs.map((input) => endpointOf(this.unscoped(() => hide(input)))!));
    }
  }

  [Symbol.dispose](): void {
    for (const held of this.#holds) held.dispose();
    for (const value of this.embedded.values()) value.dispose();
    this.state.graph.dispose();
  }
}

function input(type: ValueType, name: string): Tensor {
  return describe(raw.Placeholder({ dtype: type.dtype, shape: type.shape, name }), type);
}
