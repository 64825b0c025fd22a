/** What is done with one batch. Each step gives `Scorer.reading`. */
import { TensorFlowError } from "../../../ffi/error.ts";
import { GradientTape } from "../../autodiff/gradient_tape.ts";
import { cond } from "../../function/cond.ts";
import { raw } from "../../ops/raw.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import type { Variable } from "../../variable/variable.ts";
import { CompiledStep } from "./compiled_step.ts";
import type { Gradient, Learner } from "./learner.ts";
import type { Batch } from "./rows.ts";
import { type Pass, type Score, type Scorer, sumOf } from "./scorer.ts";
import type { Task } from "./task.ts";
import type { Reading } from "./totals.ts";

const NOT_FINITE = "the loss of tf.fit is not finite";

/** All that a training step needs. */
export interface Training {
  readonly task: Task;
  readonly scorer: Scorer;
  readonly learner: Learner;
}

interface Differentiated {
  readonly pass: Pass;
  readonly variables: readonly Variable[];
  /** The parts of the loss, each with its gradients. */
  readonly parts: readonly (Score & { readonly gradients: readonly Gradient[] })[];
}

/** The forward and the backward pass. The loss is one part, or `byDivisor`, one for each kind of mean in it. */
export function differentiate(
  { task, scorer, learner }: Training,
  batch: Batch,
  byDivisor = false,
): Differentiated {
  using tape = new GradientTape({ persistent: byDivisor });
  const pass = tape.record(() => scorer.run(batch, true));
  const targets = tape.record(() => {
    const terms = scorer.terms(pass);
    const divisorOf = ({ divisor }: Score) => (byDivisor ? divisor : undefined);
    return [...new Set(terms.map(divisorOf))].map((divisor) => {
      const value = sumOf(terms.flatMap((term) => (divisorOf(term) === divisor ? term.value : [])));
      return { value, divisor, scaled: learner.scale(value) };
    });
  });
  const variables = learner.variables();
  const parts = targets.map(({ scaled, ...score }) => ({
    ...score,
    gradients: tape.gradient(scaled, variables, { sparse: true }),
  }));
  if (parts.every(({ gradients }) => gradients.every((gradient) => gradient === null)))
    throw task.error("the loss depends on no trainable variable");
  return { pass, variables, parts };
}

export function trainingStep(training: Training): CompiledStep {
  const { task, scorer, learner } = training;
  return new CompiledStep(function trainingStep(batch) {
    const { pass, variables, parts } = differentiate(training, batch);
    const reading = scorer.reading(pass);
    ifFinite(parts[0]!.value, task.xla, () => learner.apply(parts[0]!.gradients, variables));
    return reading;
  }, task.xla);
}

export function evaluationStep(task: Task, scorer: Scorer): CompiledStep {
  return new CompiledStep(function evaluationStep(batch) {
    return scorer.reading(scorer.run(batch, false));
  }, task.xla);
}

/** Side effects run in program order, so a failed check holds back the update, for less than a branch costs. */
function ifFinite(loss: Tensor, xla: boolean, update: () => void): void {
  if (xla) {
    // XLA ignores CheckNumerics.
    cond(
      raw.IsFinite(loss) as Tensor<"bool">,
      () => void update(),
      () => {},
    );
    return;
  }
  raw.CheckNumerics(loss, { message: NOT_FINITE });
  update();
}

/** Runs a training step. A failed check gives a loss that is not finite, as a step under XLA does. */
export function runGuarded(step: CompiledStep, batch: Batch, { size }: Scorer): Reading {
  try {
    return step.run(batch);
  } catch (error) {
    if (!(error instanceof TensorFlowError && error.message.includes(NOT_FINITE))) throw error;
    return [new Float64Array(size).fill(error.message.includes("had NaN") ? Number.NaN : Infinity, 0, 1)];
  }
}
