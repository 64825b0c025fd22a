/** A finished trace: it can be called as a TensorFlow function, or replayed op by op into another graph. */

import { Allocation, Handle } from "../../ffi/handle.ts";
import { native } from "../../ffi/runtime/native.ts";
import { idOf } from "../autodiff/backprop.ts";
import type { Lookup } from "../autodiff/journal.ts";
import { isDifferentiable } from "../autodiff/step.ts";
import { withDevice } from "../context/devices.ts";
import { constantNode } from "../graph/builder.ts";
import { constant } from "../graph/constants.ts";
import { type Endpoint, endpointOf } from "../graph/endpoints.ts";
import type { NativeFunction } from "../graph/function_library.ts";
import { functionFromGraph, type GraphFunction, nativeOf } from "../graph/graph_function.ts";
import { controlDependencies } from "../graph/scopes.ts";
import { staticShape } from "../graph/sizes.ts";
import { raw } from "../ops/raw.ts";
import { adopt, dispose, gathering } from "../tensor/scope.ts";
import { dataOf, isEager, retain, type Tensor } from "../tensor/tensor.ts";
import { Trace, type TraceOptions } from "./trace.ts";
import { typeOf, type ValueType } from "./value_type.ts";

/**
 * The forms that a program takes as a function. A loop's body also returns its captures. A wrapped function
 * loses its control outputs, so if it has effects it gets one more result, which waits for them.
 */
export type Form = "plain" | "xla" | "loop body" | "wrapped";

let functionCount = 0;
const programs = new WeakMap<NativeFunction, Program>();

/** The program from which a function was made, if that is still alive. */
export function programOf(fn: NativeFunction): Program | undefined {
  const program = programs.get(fn);
  return program?.trace.state.handle.disposed ? undefined : program;
}

/** It lives for as long as a handle from `hold` does. */
export class Program {
  readonly trace: Trace;
  /** The tensors from outside that it uses. They follow the params among its inputs. */
  readonly captures: readonly Tensor[];
  readonly inputTypes: readonly ValueType[];
  readonly resultTypes: readonly ValueType[];
  readonly #results: readonly Tensor[];
  readonly #inputs: readonly Endpoint[];
  readonly #derived = new Map<string, Disposable>();
  readonly #allocation = new Allocation(native.NULL, { name: "compiled function", free: () => this.#free() });

  /** Takes over the trace and the results. */
  constructor(trace: Trace, results: readonly Tensor[]) {
    this.trace = trace;
    this.#results = results;
    this.captures = [...trace.captures.values()].map(retain);
    this.#inputs = [...trace.params, ...this.captures].map((input) => trace.endpointFor(input));
    this.inputTypes = this.#inputs.map((input) => typeOf(input.tensor()));
    this.resultTypes = results.map((result) => typeOf(trace.endpointFor(result).tensor()));
  }

  hold(): Handle {
    return new Handle(this.#allocation);
  }

  /** Makes something from this program once, and frees it with the program. */
  derived<T extends Disposable>(key: string, make: () => T): T {
    if (!this.#derived.has(key)) this.#derived.set(key, make());
    return this.#derived.get(key) as T;
  }

  function(form: Form = "plain"): GraphFunction {
    return this.derived(form, () => {
      const { trace } = this;
      const passed = form === "loop body" ? this.#inputs.slice(trace.params.length) : [];
      if (form === "wrapped" && trace.effects.required.length > 0) {
        const done = trace.unscoped(() => controlDependencies(trace.effects.required, () => constant(true)));
        passed.push(endpointOf(done)!);
      }
      // A function's result must come from a node of its own. Grappler removes an Identity, and a wrapped
      // function may not return an int32 straight from an op that infers its full type, as Shape does.
      const copy = (x: Tensor) =>
        form === "wrapped" && x.dtype === "int32" ? raw.Snapshot(x) : raw.Identity(x);
      const results = this.#results.map((result) => endpointOf(trace.unscoped(() => copy(result)))!);
      const fn = functionFromGraph(trace.state, {
        name: `${trace.name.replace(/\W+/g, "_").replace(/^[^A-Za-z]+/, "") || "function"}_${++functionCount}`,
        inputs: this.#inputs,
        outputs: [...results, ...passed],
        controlOutputs: trace.effects.required,
        attrs: form === "xla" ? { _XlaMustCompile: true, _noinline: true } : {},
      });
      programs.set(nativeOf(fn), this);
      return fn;
    });
  }

  /** Does again all that the trace did, in the graph in progress, where tapes see each op. */
  replay(inputs: readonly Tensor[]): Tensor[] {
    const { params, entries, embedded } = this.trace;
    const counterparts = new Map(embedded);
    // An eager float would be captured as one more input.
    for (const [id, value] of embedded)
      if (isDifferentiable(value.dtype)) counterparts.set(id, constantNode(dataOf(value)));
    // These outlive any tidy, as a custom gradient looks them up in the backward pass.
    const made = inputs.map(retain);
    for (const [i, input] of [...params, ...this.captures].entries()) counterparts.set(idOf(input), made[i]!);
    const lookup: Lookup = (original) => counterparts.get(idOf(original)) ?? original;
    try {
      gathering(made, () => {
        for (const { inputs, replay, device, endpoints } of entries) {
          const again = () => replay(inputs.map(lookup), lookup);
          (device ? withDevice(device, again) : again()).forEach((output, i) => {
            if (!staticShape(output)) endpointOf(output)?.refineShape(endpoints[i]!.shape());
            counterparts.set(endpoints[i]!.id, output);
          });
        }
      });
      return this.#results.map((result) => adopt(retain(lookup(result))));
    } finally {
      dispose(made.filter(isEager));
    }
  }

  #free(): void {
    for (const derived of [...this.#derived.values()].reverse()) derived[Symbol.dispose]();
    dispose([this.captures, this.#results]);
    this.trace[Symbol.dispose]();
  }
}

/** Programs that were traced together, held until this is disposed. They all have the same captures. */
export class Traced implements Disposable {
  readonly programs: readonly Program[];
  readonly #holds: readonly Handle[];

  /** Traces each body on params of these types. */
  constructor(
    name: string,
    bodies: readonly ((params: Tensor[]) => Tensor[])[],
    { types = [], ...options }: TraceOptions & { types?: readonly ValueType[] } = {},
  ) {
    const captures = new Map<number, Tensor>();
    const traces: Trace[] = [];
    const results: Tensor[][] = [];
    try {
      for (const body of bodies) {
        const trace = new Trace(name, types, { ...options, captures });
        traces.push(trace);
        results.push(trace.run(body));
      }
      this.programs = traces.map((trace, i) => new Program(trace, results[i]!));
      this.#holds = this.programs.map((program) => program.hold());
    } catch (error) {
      dispose(results);
      for (const trace of traces) trace[Symbol.dispose]();
      throw error;
    } finally {
      dispose(captures);
      captures.clear();
    }
  }

  /** The first program, for where there is only one. */
  get program(): Program {
    return this.programs[0]!;
  }

  [Symbol.dispose](): void {
    for (const held of this.#holds) held.dispose();
  }
}
