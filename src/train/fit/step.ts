/** What is done with one batch. Each step gives the batch's scores. */
import { invalid, TensorFlowError } from "../../../ffi/error.ts";
import { GradientTape } from "../../autodiff/gradient_tape.ts";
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
}

export function trainingStep(task: Task, learner: Learner): CompiledStep {
  const { optimizer } = learner;
  return new CompiledStep(function trainingStep([x, labels]) {
    using tape = new GradientTape();
    const predictions = tape.record(() => task.predict(x, true));
    const loss = tape.record(() => task.measure("loss", labels, predictions));
    const variables = learner.variables();
    const gradients = tape.gradient(loss, variables, { sparse: true });
    if (gradients.every((gradient) => gradient === null))
      throw invalid(`Cannot ${task.attempt}: the loss depends on no trainable variable`);
    const scores = task.scores(loss, labels, predictions);
    ifFinite(loss, task.xla, () => optimizer.apply(gradients, variables));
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
