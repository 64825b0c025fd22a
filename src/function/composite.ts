/** Something larger than an op, made of programs: a call, a branch or a loop. */
import { TensorFlowError } from "../../ffi/error.ts";
import type { Handle } from "../../ffi/handle.ts";
import { noteInJournals, unrecorded } from "../autodiff/journal.ts";
import type { Backward } from "../autodiff/step.ts";
import { tapesTracking } from "../autodiff/tape.ts";
import { currentBuilder } from "../graph/builder.ts";
import { mode } from "../ops/state.ts";
import { tidy } from "../tensor/scope.ts";
import type { Tensor } from "../tensor/tensor.ts";
import type { Program } from "./program.ts";
import { Trace } from "./trace.ts";

export interface Composite {
  readonly programs: readonly Program[];
  /** Runs it as one op. */
  run(inputs: readonly Tensor[]): Tensor[];
  /** Runs it for a tape that tracks the `watched` inputs. The outputs are its results, then what `how` needs. */
  runForTape(inputs: readonly Tensor[], watched: boolean[]): { outputs: Tensor[]; how: Backward };
}

/**
 * Runs a composite. The innermost tape that cares gets one step. The forward pass that it asks for is a
 * composite too, which the next tape out splits in its turn: that gives derivatives of any order.
 */
export function apply(composite: Composite, given: readonly Tensor[]): Tensor[] {
  if (mode.recorders.length === 0 && !mode.substitute) return composite.run(given);
  const inputs = mode.substitute ? given.map(mode.substitute) : given;
  const holds = composite.programs.map((program) => program.hold());
  try {
    return recorded(composite, inputs, holds);
  } finally {
    for (const held of holds) held.dispose();
  }
}

function recorded(composite: Composite, inputs: readonly Tensor[], holds: Handle[]): Tensor[] {
  const tape = tapesTracking(inputs).at(-1);
  if (!tape) {
    const outputs = unrecorded(() => composite.run(inputs));
    noteInJournals({ inputs, outputs, holds, replay: (again) => apply(composite, again) });
    const builder = currentBuilder();
    if (builder instanceof Trace)
      for (const { trace } of composite.programs) builder.effects.include(trace.effects);
    return outputs;
  }
  const { resultTypes, trace } = composite.programs.at(-1)!;
  const count = resultTypes.length;
  return tidy(() => {
    const watched = inputs.map((input) => tape.tracks(input));
    const { outputs, how } = tape.paused(() => composite.runForTape(inputs, watched));
    const firstOrder: Backward = (step, grads, wanted) => {
      if (!grads.slice(count).some(Boolean)) return how(step, grads.slice(0, count), wanted);
      throw new TensorFlowError(
        "UNIMPLEMENTED",
        `Cannot differentiate the gradient of ${trace.name} with the tape that took it. Record it with a second tape, around the first`,
      );
    };
    tape.add({ inputs, outputs, how: firstOrder, holds });
    return outputs.slice(0, count);
  });
}
