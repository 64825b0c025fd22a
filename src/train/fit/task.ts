import { cannot } from "../../../ffi/error.ts";
import type { DType } from "../../../meta/dtypes.ts";
import { show } from "../../../meta/show.ts";
import { checkChoice } from "../../base/options.ts";
import { Model } from "../../model/model.ts";
import { BaseLayer } from "../../nn/base/base_layer.ts";
import { inputDtypeOf } from "../../nn/base/observe.ts";
import { Module } from "../../nn/module.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { currentVariables, hasVariables } from "../../variable/stateful.ts";
import { Variable } from "../../variable/variable.ts";
import type { AnyFitOptions, Predictor } from "./types.ts";

export const TASK_OPTIONS: readonly string[] = ["batchSize", "signal", "xla"];

/** A model and how to run it: what `fit`, `evaluate` and `predict` have in common. */
export class Task {
  readonly attempt: string;
  readonly model: Predictor<unknown, unknown>;
  readonly xla: boolean;
  readonly signal: AbortSignal | undefined;
  readonly #listed: readonly Variable[];

  constructor(attempt: string, model: unknown, options: Pick<AnyFitOptions, "signal" | "xla" | "variables">) {
    const { signal, xla = false, variables = [] } = options;
    this.attempt = attempt;
    if (model instanceof Model)
      throw this.error(
        "a loaded Model takes named inputs. Give a function such as (x) => model.run({ x }).y",
      );
    if (typeof model !== "function" && typeof Object(model).forward !== "function")
      throw this.error(`it must have a forward method, or be a function, and it is ${show(model)}`);
    if (signal !== undefined && !(signal instanceof AbortSignal))
      throw this.error(`signal must be an AbortSignal, not ${show(signal)}`);
    if (!Array.isArray(variables) || !variables.every((variable) => variable instanceof Variable))
      throw this.error(`variables must be an array of Variables, not ${show(variables)}`);
    this.model = model as Predictor<unknown, unknown>;
    this.xla = checkChoice(attempt, "xla", xla, [true, false]);
    this.signal = signal;
    this.#listed = variables;
  }

  /** The dtype that the model's first layer takes. */
  get inputDtype(): DType | undefined {
    return this.model instanceof Module ? inputDtypeOf(this.model) : undefined;
  }

  /** All the variables that are known now. A model may make more in its first forward pass. */
  state(): Variable[] {
    const own = hasVariables(this.model) ? this.model.namedVariables().values() : [];
    return [...new Set([...own, ...currentVariables(this.#listed)])];
  }

  /** The model's output and, if it is a layer that gives one, its mask. */
  forward(x: unknown, training: boolean): { output: unknown; mask?: Tensor | undefined } {
    const { model } = this;
    if (model instanceof BaseLayer) return model.forwardMasked(x, { training });
    return { output: typeof model === "function" ? model(x, { training }) : model.forward(x, { training }) };
  }

  error(problem: string): Error {
    return cannot(this.attempt, problem);
  }
}
