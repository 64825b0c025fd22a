/** An op that runs programs: a call, a branch or a loop. */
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

export interface HigherOrderOp {
  readonly programs: readonly Program[];
  /** Runs it as one op. */
  run(inputs: readonly Tensor[]): Tensor[];
  /**
   * Runs it for a tape that tracks the `watched` inputs. The outputs are its results, then the residuals that
   * `how` reads. Those have gradients too when a persistent tape differentiates its own gradient.
   */
  runForTape(inputs: readonly Tensor[], watched: boolean[]): { outputs: Tensor[]; how: Backward };
}

/**
 * Runs it, as one entry on the innermost tape that tracks an input. The forward pass that this tape asks
 * for is a higher-order op too, which the next tape out splits in its turn: that gives derivatives of any order.
 */
export function apply(op: HigherOrderOp, given: readonly Tensor[]): Tensor[] {
  if (mode.recorders.length === 0 && !mode.substitute) return op.run(given);
  const inputs = mode.substitute ? given.map(mode.substitute) : given;
  const holds = op.programs.map((program) => program.hold());
  try {
    return recorded(op, inputs, holds);
  } finally {
    for (const held of holds) held.dispose();
  }
}

function recorded(op: HigherOrderOp, inputs: readonly Tensor[], holds: Handle[]): Tensor[] {
  const tape = tapesTracking(inputs).at(-1);
  if (!tape) {
    const outputs = unrecorded(() => op.run(inputs));
    noteInJournals({ inputs, outputs, holds, replay: (again) => apply(op, again) });
    const builder = currentBuilder();
    if (builder instanceof Trace) for (const { trace } of op.programs) builder.effects.include(trace.effects);
    return outputs;
  }
  const count = op.programs.at(-1)!.resultTypes.length;
  return tidy(() => {
    const watched = inputs.map((input) => tape.tracks(input));
    const { outputs, how } = tape.paused(() => op.runForTape(inputs, watched));
    tape.add({ inputs, outputs, how, holds });
    return outputs.slice(0, count);
  });
}
