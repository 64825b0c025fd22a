/** What is done with one batch. Each step gives the batch's scores. */
import { invalid, TensorFlowError } from "../../../ffi/error.ts";
import { GradientTape } from "../../autodiff/gradient_tape.ts";
import type { IndexedSlices } from "../../autodiff/indexed_slices.ts";
import { cond } from "../../function/cond.ts";
import { raw } from "../../ops/raw.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import type { Variable } from "../../variable/variable.ts";
import type { Optimizer } from "../optimizers/optimizer.ts";
import { CompiledStep } from "./compiled_step.ts";
import type { Task } from "./task.ts";

const NOT_FINITE = "the loss of tf.fit is not finite";

export interface Learner {
  readonly optimizer: Optimizer;
  /** Asked after the forward pass, in which a model may make its variables. */
  variables(): readonly Variable[];
  /** Those, and the model's others. */
  state(): readonly Variable[];
}

interface Differentiated {
  readonly loss: Tensor;
  readonly scores: Tensor;
  readonly variables: readonly Variable[];
  readonly gradients: readonly (Tensor | IndexedSlices | null)[];
}

/** The forward and the backward pass. */
export function differentiate(task: Task, learner: Learner, [x, labels]: readonly unknown[]): Differentiated {
  using tape = new GradientTape();
  const predictions = tape.record(() => task.predict(x, true));
  const loss = tape.record(() => task.measure("loss", labels, predictions));
  const variables = learner.variables();
  const gradients = tape.gradient(loss, variables, { sparse: true });
  if (gradients.every((gradient) => gradient === null))
    throw invalid(`Cannot ${task.attempt}: the loss depends on no trainable variable`);
  return { loss, scores: task.scores(loss, labels, predictions), variables, gradients };
}

export function trainingStep(task: Task, learner: Learner): CompiledStep {
  return new CompiledStep(function trainingStep(batch) {
    const { loss, scores, variables, gradients } = differentiate(task, learner, batch);
    ifFinite(loss, task.xla, () => learner.optimizer.apply(gradients, variables));
    return scores;
  }, task.xla);
}

export function evaluationStep(task: Task): CompiledStep {
  return new CompiledStep(function evaluationStep([x, labels]) {
    const predictions = task.predict(x, false);
    return task.scores(task.measure("loss", labels, predictions), labels, predictions);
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
export function runGuarded(step: CompiledStep, batch: readonly unknown[]): ArrayLike<number> {
  try {
    return step.run(batch);
  } catch (error) {
    if (!(error instanceof TensorFlowError && error.message.includes(NOT_FINITE))) throw error;
    return [error.message.includes("had NaN") ? Number.NaN : Infinity];
  }
}
