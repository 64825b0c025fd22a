import { bindArguments } from "../../function/arguments.ts";
import { callProgram } from "../../function/call.ts";
import { compiledStates } from "../../function/func_attr.ts";
import type { Concrete } from "../../function/trace_cache.ts";
import { Tensor } from "../../tensor/tensor.ts";
import type { Batch } from "./rows.ts";

/**
 * A trace, called again for batches of the same shapes. For a small model, to look the trace up by its
 * arguments costs a tenth of the step. A source's batches all have one structure and the same dtypes.
 */
export class DirectCall {
  readonly #concrete: Concrete;
  readonly #xla: boolean;
  readonly #shapes: (readonly number[])[];

  /** For a function that has just been called with this batch, if that is a flat list of dense tensors. */
  static of(compiled: object, batch: Batch): DirectCall | undefined {
    return batch.every((part) => part instanceof Tensor) ? new DirectCall(compiled, batch) : undefined;
  }

  private constructor(compiled: object, batch: readonly Tensor[]) {
    const { traces, xla } = compiledStates.get(compiled)!;
    this.#concrete = traces.get(bindArguments([batch]));
    this.#xla = xla;
    this.#shapes = batch.map(({ shape }) => shape);
  }

  /** The tensors that it gives, or nothing if the trace is not for this batch. */
  call(batch: Batch): Tensor[] | undefined {
    const inputs = batch as readonly Tensor[];
    const fits = this.#shapes.every((wanted, at) => {
      const { shape } = inputs[at]!;
      return shape.length === wanted.length && wanted.every((size, axis) => size === shape[axis]);
    });
    if (!fits || this.#concrete.isStale) return undefined;
    const { program } = this.#concrete;
    return callProgram(program, inputs.concat(program.captures), this.#xla);
  }
}
