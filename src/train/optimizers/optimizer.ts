import { invalid } from "../../../ffi/error.ts";
import type { DType } from "../../../meta/dtypes.ts";
import { show, showShape } from "../../../meta/show.ts";
import { GradientTape } from "../../autodiff/gradient_tape.ts";
import type { IndexedSlices } from "../../autodiff/indexed_slices.ts";
import { refuseAsync, refuseStray } from "../../base/options.ts";
import { checkNumber } from "../../base/ranges.ts";
import { castTo } from "../../ops/cast.ts";
import { eagerly, mode } from "../../ops/state.ts";
import type { Input } from "../../ops/types.ts";
import { asTensor, compatibleShapes } from "../../tensor/convert.ts";
import { adopt, tidy } from "../../tensor/scope.ts";
import { partialShapeOf, Tensor } from "../../tensor/tensor.ts";
import { currentVariables, type HasVariables, hasVariables } from "../../variable/stateful.ts";
import { Variable } from "../../variable/variable.ts";
import { CLIP_OPTIONS, type Clip, type ClipOptions, clipFor } from "./clipping.ts";
import { checkVariables, type Gradient, pairGradients } from "./gradients.ts";
import { LossScale, type LossScaleOption } from "./loss_scale.ts";
import type { Update, UpdateRule } from "./rule.ts";
import type { Schedule } from "./schedules.ts";
import type { Settings } from "./settings.ts";
import { initialSlot, newSlots, updateInFullPrecision } from "./slots.ts";

/** The options that every optimizer has. */
export interface OptimizerOptions extends ClipOptions {
  /** A number, or a function of the step. By default 0.01 for SGD, and 0.001 for the others. */
  learningRate?: number | Schedule;
  /** For float16: scales the loss up and the gradients down again, and skips a step whose gradients overflow. */
  lossScale?: LossScaleOption;
}

export const COMMON_OPTIONS = ["learningRate", "lossScale", ...CLIP_OPTIONS] as const;

/** For `fit`, which scales the loss of a float16 model itself if the optimizer does not. */
export const APPLY_SCALED: unique symbol = Symbol("applyScaled");

/**
 * What all optimizers can do, eagerly or inside `tf.compile`.
 *
 * @example
 * ```ts
 * using w = new tf.Variable([1, 2]);
 * using optimizer = new tf.optimizers.SGD({ learningRate: 0.25 });
 * using loss = optimizer.minimize(() => w.square().sum());
 * w.toArray(); // [0.5, 1]
 * ```
 */
export abstract class Optimizer implements HasVariables, Disposable {
  /** How many times gradients have been applied. */
  readonly step: Variable<"int64">;
  /** The state that it keeps for each variable. One of 16 bits has "master" too. */
  readonly slotNames: readonly string[];
  readonly #rule: UpdateRule;
  readonly #clip: Clip;
  readonly #rate: Variable<"float64"> | Schedule;
  readonly #lossScale: LossScale | undefined;
  readonly #slots = new Map<Variable, Map<string, Variable>>();

  protected constructor(settings: Pick<Settings<OptimizerOptions>, "attempt" | "given">, rule: UpdateRule) {
    if (typeof rule?.begin !== "function")
      throw invalid("Cannot construct an Optimizer: choose one, such as new tf.optimizers.Adam()");
    const { attempt, given } = settings;
    this.#rule = rule;
    this.#clip = clipFor(attempt, given);
    this.slotNames = Object.freeze(Object.keys(rule.slots));
    const rate = given.learningRate ?? rule.defaultRate;
    if (typeof rate === "function") refuseAsync("a schedule", rate);
    else checkNumber(attempt, "learningRate", rate, "of at least 0");
    this.#lossScale = given.lossScale === undefined ? undefined : new LossScale(attempt, given.lossScale);
    this.#rate =
      typeof rate === "function"
        ? rate
        : new Variable(rate, { name: "learning_rate", dtype: "float64", trainable: false });
    this.step = new Variable<"int64">(0n, { name: "step" });
  }

  /** The rate of the next step. Setting it also reaches steps that are compiled already. */
  get learningRate(): number {
    return eagerly(() => tidy(() => Number(this.#rateAt(this.step.read()).item())));
  }

  set learningRate(rate: number) {
    const attempt = "set the learning rate";
    if (typeof this.#rate === "function") {
      throw invalid(
        `Cannot ${attempt}: it follows a schedule. Have the schedule read a Variable, and assign that`,
      );
    }
    this.#rate.assign(checkNumber(attempt, "it", rate, "of at least 0"));
  }

  /** The factor of the next step's loss, if it was given the option `lossScale`. */
  get lossScale(): number | undefined {
    return eagerly(() => this.#lossScale?.factor.item());
  }

  /** The loss times `lossScale`, if there is one. `apply` takes the gradients of this. */
  scaleLoss(loss: Input, ...extra: []): Tensor {
    refuseStray("scale a loss", [loss], extra);
    return tidy(() => {
      const value = asTensor(loss, "scale a loss");
      return this.#lossScale?.scale(value) ?? value;
    });
  }

  /** Takes one step. Frozen variables, and those whose gradient is null, are left alone. */
  apply(
    gradients: readonly (Input | IndexedSlices | null | undefined)[],
    variables: readonly Variable[],
    ...extra: []
  ): void {
    refuseStray("apply gradients", [gradients, variables], extra);
    this[APPLY_SCALED](gradients, variables, this.#lossScale);
  }

  /** @internal */
  [APPLY_SCALED](gradients: readonly unknown[], variables: readonly Variable[], scale?: LossScale): void {
    tidy(() => {
      const pairs = pairGradients(gradients, variables);
      const grads = pairs.map(({ grad }) => grad);
      if (!scale) return this.#update(pairs, grads);
      // A checkpoint holds the same, whether or not the first steps were skipped.
      for (const { variable } of pairs) this.createSlots(variable);
      scale.step(grads, (unscaled) => this.#update(pairs, unscaled));
    });
  }

  /** Takes one step down the loss, and gives it as it was before. By default, trains all that it reads. */
  minimize<T extends Tensor>(loss: () => T, variables?: readonly Variable[] | HasVariables, ...extra: []): T {
    refuseStray("minimize a loss", [loss, variables], extra);
    const attempt = "minimize a loss";
    refuseAsync("minimize", loss);
    if (variables !== undefined && !hasVariables(variables)) checkVariables(attempt, variables);
    return tidy(() => {
      using tape = new GradientTape();
      const value = tape.record(loss);
      if (!(value instanceof Tensor)) {
        throw invalid(`Cannot ${attempt}: the function must return a tensor, not ${show(value)}`);
      }
      const listed = variables ? currentVariables(variables) : tape.watchedVariables();
      const sources = [...new Set(listed)].filter(({ trainable }) => trainable);
      const scaled = this.#lossScale ? tape.record(() => this.scaleLoss(value)) : value;
      this.apply(tape.gradient(scaled, sources, { sparse: true }), sources);
      return value;
    });
  }

  /** Its own variables: "step", "learning_rate" unless it follows a schedule, and those of a loss scale. No slots. */
  namedVariables(): Map<string, Variable> {
    const named = new Map<string, Variable>([
      ["step", this.step],
      ...(this.#lossScale?.namedVariables() ?? []),
    ]);
    return typeof this.#rate === "function" ? named : named.set("learning_rate", this.#rate);
  }

  /** A variable's slots by name, if they have been made. They belong to the optimizer. */
  slotsOf(variable: Variable, ...extra: []): Map<string, Variable> | undefined {
    refuseStray("list slots", [variable], extra);
    const slots = this.#slots.get(variable);
    return slots && new Map(slots);
  }

  /** Makes a variable's slots now, unless it has them. Its first update would. */
  createSlots(variable: Variable, ...extra: []): Map<string, Variable> {
    refuseStray("create slots", [variable], extra);
    checkVariables("create slots", [variable, this.step]);
    if (!this.#slots.has(variable)) this.#slots.set(variable, newSlots(variable, this.#rule.slots));
    return this.slotsOf(variable)!;
  }

  /** Puts a variable's slots back as they were before its first update. */
  resetSlots(variable: Variable, ...extra: []): void {
    refuseStray("reset slots", [variable], extra);
    for (const [name, slot] of this.#slots.get(variable) ?? []) {
      using initial = initialSlot(variable, this.#rule.slots[name] ?? 0);
      slot.assign(initial);
    }
  }

  /** Frees the step, the rate and the slots, and not the variables that it trained. */
  dispose(): void {
    for (const owned of [this.namedVariables(), ...this.#slots.values()]) {
      for (const variable of owned.values()) variable.dispose();
    }
    this.#slots.clear();
  }

  [Symbol.dispose](): void {
    this.dispose();
  }

  #update(pairs: readonly Gradient[], unclipped: Tensor[]): void {
    const grads = this.#clip(unclipped);
    const step = this.step.read();
    const rate = this.#rateAt(step);
    const updaters = new Map<DType, (update: Update) => void>();
    for (const [i, { variable, rows }] of pairs.entries()) {
      const grad = grads[i]!;
      const { dtype } = grad;
      if (!updaters.has(dtype)) {
        const constant = (value: number) => adopt(mode.executor.literal(value, dtype));
        updaters.set(dtype, this.#rule.begin({ rate: castTo(rate, dtype), step, constant }));
      }
      const slots = Object.fromEntries(this.createSlots(variable));
      updateInFullPrecision({ variable, slots, grad, rows }, updaters.get(dtype)!);
    }
    this.step.assignAdd(1n);
  }

  #rateAt(step: Tensor): Tensor {
    if (typeof this.#rate !== "function") return this.#rate.read();
    const attempt = "follow the schedule";
    const given = this.#rate(castTo(step, "float32") as Tensor<"float32">);
    if (typeof given === "number") checkNumber(attempt, "its result", given, "of at least 0");
    const rate = asTensor(given, attempt, "float64");
    const shape = partialShapeOf(rate);
    if (compatibleShapes(shape, [])) return rate;
    throw invalid(`Cannot ${attempt}: it must give a scalar, not shape ${showShape(shape)}`);
  }
}
