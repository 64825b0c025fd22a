/** Calling a program. */
import { tapesTracking } from "../autodiff/tape.ts";
import { currentBuilder } from "../graph/builder.ts";
import type { Tensor } from "../tensor/tensor.ts";
import { execute } from "./execute.ts";
import { apply, type HigherOrderOp } from "./higher_order.ts";
import type { Program } from "./program.ts";
import { Split } from "./split.ts";

/** `inputs` are its params, then its captures. In a graph it is inlined, unless it is for XLA and no tape needs it. */
export function callProgram(program: Program, inputs: readonly Tensor[], xla: boolean): Tensor[] {
  if (currentBuilder() && (!xla || tapesTracking(inputs).length > 0)) return program.replay(inputs);
  return apply(new Calling(program, xla), inputs);
}

class Calling implements HigherOrderOp {
  readonly programs: readonly [Program];
  readonly #xla: boolean;

  constructor(program: Program, xla: boolean) {
    this.programs = [program];
    this.#xla = xla;
  }

  run(inputs: readonly Tensor[]): Tensor[] {
    return execute(this.programs[0], inputs, this.#xla);
  }

  runForTape(inputs: readonly Tensor[], watched: boolean[]): ReturnType<HigherOrderOp["runForTape"]> {
    const split = Split.of(this.programs[0], watched);
    // The lists that a loop saves cannot leave XLA.
    const xla = this.#xla && split.forward.resultTypes.every(({ dtype }) => dtype !== "variant");
    return {
      outputs: callProgram(split.forward, inputs, xla),
      how: (step, grads, wanted) =>
        split.pull({ values: [...step.inputs, ...step.outputs], grads, wanted }, (backward, args) =>
          callProgram(backward, args, xla),
        ),
    };
  }
}
