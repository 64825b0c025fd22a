/** A user's function of one element, traced. */

import { isSoftPlacement } from "../context/devices.ts";
import { callProgram } from "../function/call.ts";
import { executeAsync } from "../function/execute_async.ts";
import { Traced } from "../function/program.ts";
import { callByGuess, seemsSpread } from "../function/spread.ts";
import { currentBuilder } from "../graph/builder.ts";
import type { GraphFunction } from "../graph/graph_function.ts";
import { tidy } from "../tensor/scope.ts";
import type { Tensor } from "../tensor/tensor.ts";
import { storedType } from "./components.ts";
import type { Layout } from "./element.ts";
import { building } from "./pipeline.ts";
import { consuming, type Pass, type Wait, waitFor } from "./stream.ts";

export type Callback = (...args: never[]) => unknown;

/** Calls a user's function. One of several parameters gets an array spread over them. */
export function applyTo(name: string, f: Callback, element: unknown): unknown {
  return callByGuess(name, f, { value: element, spreads: seemsSpread(element, f) });
}

export class ElementFunction implements Disposable {
  readonly #traced: Traced;

  /** `body` takes the flat components of an element with this layout. */
  constructor(name: string, layout: Layout, body: (components: Tensor[]) => Tensor[]) {
    const types = layout.types.map(storedType);
    const placed = (components: Tensor[]) => {
      // tf.data runs its functions on the host, and has no setting for soft placement.
      currentBuilder()!.ignoresDevices = isSoftPlacement();
      return body(components);
    };
    this.#traced = building(() => new Traced(name, [placed], { types }));
  }

  get function(): GraphFunction {
    return this.#traced.program.function();
  }

  get captures(): readonly Tensor[] {
    return this.#traced.program.captures;
  }

  /** Whether its results depend on the order of its calls, as with assignments and seeded random numbers. */
  get needsOrder(): boolean {
    const { required, isSeeded } = this.#traced.program.trace.effects;
    return required.length > 0 || isSeeded;
  }

  /** Calls it from JS, and frees the components. */
  *call(components: Tensor[], { isAsync }: Pass): Generator<Wait, Tensor[], void> {
    const { program } = this.#traced;
    const inputs = [...components, ...program.captures];
    if (isAsync) return yield* waitFor(consuming(components, () => executeAsync(program, inputs)));
    return consuming(components, () => tidy(() => callProgram(program, inputs, false)));
  }

  [Symbol.dispose](): void {
    this.#traced[Symbol.dispose]();
  }
}
