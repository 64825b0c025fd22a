/** A user's function of one element, traced. */

import { callSync } from "../base/options.ts";
import { callProgram } from "../function/call.ts";
import { executeAsync } from "../function/execute_async.ts";
import { Traced } from "../function/program.ts";
import type { GraphFunction } from "../graph/graph_function.ts";
import { tidy } from "../tensor/scope.ts";
import type { Tensor } from "../tensor/tensor.ts";
import type { Layout } from "./element.ts";
import { building } from "./pipeline.ts";
import { consuming, type Pass, type Wait, waitFor } from "./stream.ts";

export type Callback = (...args: never[]) => unknown;

/** Calls a user's function. One of several parameters gets an array spread over them. */
export function applyTo(name: string, f: Callback, element: unknown): unknown {
  const args = Array.isArray(element) && f.length > 1 ? element : [element];
  return callSync(name, () => f(...(args as never[])));
}

export class ElementFunction implements Disposable {
  readonly #traced: Traced;

  /** `body` takes the flat components of an element with this layout. */
  constructor(name: string, { types }: Layout, body: (components: Tensor[]) => Tensor[]) {
    this.#traced = building(() => new Traced(name, [body], { types }));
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
