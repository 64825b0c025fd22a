import { show } from "../../../meta/show.ts";
import type { IndexedSlices } from "../../autodiff/indexed_slices.ts";
import { BaseLayer } from "../../nn/base/base_layer.ts";
import { applyConstraints } from "../../nn/base/penalties.ts";
import { Module, modulesIn } from "../../nn/module.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { currentVariables, hasVariables } from "../../variable/stateful.ts";
import type { Variable } from "../../variable/variable.ts";
import { LossScale } from "../optimizers/loss_scale.ts";
import { APPLY_SCALED, Optimizer } from "../optimizers/optimizer.ts";
import type { Resumable } from "./resume.ts";
import type { Task } from "./task.ts";
import type { AnyFitOptions } from "./types.ts";

export type Gradient = Tensor | IndexedSlices | null;

/** What is trained, and how it is updated. */
export class Learner implements Resumable, Disposable {
  readonly optimizer: Optimizer;
  readonly #task: Task;
  readonly #listed: readonly Variable[] | undefined;
  /** For a model that computes in float16, with an optimizer that does not scale the loss. */
  readonly #scale: LossScale | undefined;

  constructor(task: Task, { optimizer, variables }: Pick<AnyFitOptions, "optimizer" | "variables">) {
    if (!(optimizer instanceof Optimizer))
      throw task.error(`optimizer must be such as new tf.optimizers.Adam(), not ${show(optimizer)}`);
    if (variables === undefined && !hasVariables(task.model))
      throw task.error("it is not a Module, so its variables are not known. Give them as variables");
    this.optimizer = optimizer;
    this.#task = task;
    this.#listed = variables;
    const needsScale = optimizer.lossScale === undefined && computesInFloat16(task.model);
    this.#scale = needsScale ? new LossScale(task.attempt, "dynamic") : undefined;
  }

  /** Asked after the forward pass, in which a model may make its variables. */
  variables(): Variable[] {
    const all = this.#listed ? currentVariables(this.#listed) : this.#task.state();
    return [...new Set(all)].filter(({ trainable }) => trainable);
  }

  /** The loss to differentiate. */
  scale(loss: Tensor): Tensor {
    if (this.#scale) return this.#scale.scale(loss);
    return this.optimizer.lossScale === undefined ? loss : this.optimizer.scaleLoss(loss);
  }

  /** Takes the gradients of a loss from `scale`. */
  apply(gradients: readonly Gradient[], variables: readonly Variable[]): void {
    if (this.#scale) this.optimizer[APPLY_SCALED](gradients, variables, this.#scale);
    else this.optimizer.apply(gradients, variables);
    applyConstraints(variables);
  }

  save(): Record<string, Variable> {
    return Object.fromEntries(this.#scale?.namedVariables() ?? []);
  }

  load(read: (name: string) => Tensor | undefined): void {
    for (const [name, variable] of Object.entries(this.save())) variable.assign(read(name) ?? variable);
  }

  [Symbol.dispose](): void {
    for (const variable of Object.values(this.save())) variable.dispose();
  }
}

function computesInFloat16(model: unknown): boolean {
  const modules = model instanceof Module ? modulesIn(model) : [];
  return modules.some(([, each]) => each instanceof BaseLayer && each.computeDtype === "float16");
}
