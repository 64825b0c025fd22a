import { cannot } from "../../../ffi/error.ts";
import { DTYPES, type DType } from "../../../meta/dtypes.ts";
import { checkFlag, checkOptions, refuseStray } from "../../base/options.ts";
import { raw } from "../../ops/raw.ts";
import type { Input } from "../../ops/types.ts";
import { asTensor } from "../../tensor/convert.ts";
import type { Operand } from "../../tensor/operand.ts";
import { group, tensorsIn, tidy } from "../../tensor/scope.ts";
import { disposable } from "../../tensor/structure.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import type { Variable } from "../../variable/variable.ts";
import { Module } from "../module.ts";
import { frozenLayers } from "./freezing.ts";
import { asMask, checkInput } from "./inputs.ts";
import { located } from "./located.ts";
import { INPUT_DTYPE, type InputSpec, observe, traceShapes } from "./observe.ts";
import { initializerOf } from "./options.ts";
import { activityLoss, addLoss, type Regularizer } from "./penalties.ts";
import { type Float, type InDType, type Precision, precisionOf, type Stated } from "./precision.ts";
import { type SummaryOptions, summary } from "./summary.ts";
import type {
  Floats,
  ForwardOptions,
  LayerInputs,
  LayerOptions,
  LayerTraits,
  Masked,
  WeightSpec,
} from "./types.ts";
import { declaredWeights, WeightSlot } from "./weight_slot.ts";
import { setTrainable, setWeights, weightSlotsOf } from "./weight_slots.ts";

/**
 * The base of `tf.nn`'s layers, and of your own. It makes weights once their shapes are known, checks options,
 * frees temporaries, carries masks, and names the layer's path in errors.
 *
 * @example
 * ```ts
 * class Scale extends tf.nn.BaseLayer {
 *   factor!: tf.Variable;
 *   constructor() {
 *     super();
 *     this.addWeight("factor", { shape: [tf.nn.inputSize(-1)], initializer: "ones" });
 *   }
 *   protected call(x: tf.Tensor) {
 *     return x.mul(this.read(this.factor));
 *   }
 * }
 * using scale = new Scale();
 * scale.forward([[1, 2, 3]]).shape; // [1, 3]
 * ```
 */
export abstract class BaseLayer<
  In = Input,
  Out = Floats,
  Options extends object = LayerInputs,
> extends Module {
  readonly #options: LayerOptions & Record<string, unknown>;
  readonly #precision: Precision;
  readonly #inputs: readonly string[];
  readonly #keepsMask: boolean;
  readonly #activityRegularizer: Regularizer | undefined;
  readonly #slots: WeightSlot[] = [];
  #isBuilt = false;

  /** `known` lists the options that the subclass takes, besides those of every layer. */
  constructor(options: LayerOptions = {}, known: readonly string[] = [], traits: LayerTraits = {}) {
    super();
    const { attempt } = this;
    checkOptions(attempt, options, [...known, "dtype", "trainable", "activityRegularizer"]);
    this.#options = { ...options };
    this.#precision = precisionOf(attempt, options.dtype);
    if (!checkFlag(attempt, "trainable", options.trainable ?? true)) frozenLayers.add(this);
    this.#activityRegularizer = this.#rule("activityRegularizer");
    this.#inputs = ["training", "mask", ...(traits.inputs ?? [])];
    this.#keepsMask = traits.keepsMask ?? false;
    declaredWeights.set(this, this.#slots);
  }

  /** Its output, for an input of float64 or of 16 bits. */
  forward<D extends Exclude<Float, "float32"> = never>(
    x: In & (Operand<D> | readonly Operand<D>[]),
    options?: Options,
  ): InDType<Out, Stated<D>>;
  /** Its output: to the checker float32, unless its use says otherwise. The first call makes the weights. */
  forward<D extends Float = "float32">(x: In, options?: Options): InDType<Out, D>;
  // A call on a union of layers needs a signature that they all have, and `ReturnType` reads the last.
  forward(x: In, options?: ForwardOptions): Out;
  forward(x: In, options?: Options): Out;
  forward(x: In, options: Options = {} as Options, ...stray: unknown[]): unknown {
    if (stray.length > 0) refuseStray(`run ${this.constructor.name}`, [x, options], stray);
    return this.invoke(x, options, (x, options) => this.call(x, options));
  }

  /** `forward`, with the mask that goes on to the next layer, if there is one. */
  forwardMasked(x: In, options: Options = {} as Options): Masked<Out> & Disposable {
    return group(
      tidy(() => {
        const output = this.forward(x, options) as Out;
        const { mask } = options as LayerInputs;
        return {
          output,
          mask: this.outputMask(x, mask == null ? undefined : this.acceptMask(mask), options),
        };
      }),
    );
  }

  /** Makes the weights for inputs of a shape, such as `[null, 28, 28, 1]`, and runs nothing. */
  build(input: InputSpec): this {
    traceShapes(this, input);
    return this;
  }

  /** Prints its layers, the shapes of their outputs and their parameters, as `tf.nn.summary` does. */
  summary(input?: InputSpec | SummaryOptions, options?: SummaryOptions): string {
    return summary(this, input, options);
  }

  /** The weights made so far, in Keras's order: its own, and then those of the layers in it. */
  get weights(): Variable[] {
    return weightSlotsOf(this).flatMap((slot) => slot.variable ?? []);
  }

  /** Sets all of `weights`. Those that are not made yet take these values, and no initializer runs. */
  setWeights(values: readonly Input[]): this {
    setWeights(this, values);
    return this;
  }

  /** Set it to false to freeze the layer and all in it. Batch statistics then stay as they are too. */
  get trainable(): boolean {
    return !frozenLayers.has(this);
  }

  set trainable(trainable: boolean) {
    setTrainable(this, trainable);
  }

  /** The dtype of its arithmetic and of its output. */
  get computeDtype(): DType {
    return this.#precision.compute;
  }

  /** @internal */
  get [INPUT_DTYPE](): DType {
    return this.inputDtype;
  }

  /** The dtype that `build` gives an input of which it is told only the shape. */
  protected get inputDtype(): DType {
    return this.computeDtype;
  }

  /** Completes "Cannot ..." in the errors of a constructor. */
  protected get attempt(): string {
    return `create ${this.constructor.name}`;
  }

  /** Computes the output from what `accept` gave. It runs in a `tidy`. */
  protected abstract call(x: unknown, options: Options): unknown;

  /** Converts and checks the input, before any weight is made. By default it is one tensor of floats. */
  protected accept(x: In, _options: Options): unknown {
    return this.floats(x);
  }

  /** Converts a mask, for `call` and `outputMask`. By default it is one tensor of booleans. */
  protected acceptMask(mask: unknown): Tensor | undefined {
    return asMask(this.constructor.name, mask as Input);
  }

  /** The mask of the output, from the input as it was given and from its mask. */
  protected outputMask(_x: In, mask: Tensor | undefined, _options: Options): Tensor | undefined {
    return this.#keepsMask ? mask : undefined;
  }

  /** Runs `body` as `forward` runs `call`: for another way to call the layer. */
  protected invoke<T>(x: In, given: Options, body: (x: never, options: Options) => T): T {
    const attempt = `run ${this.constructor.name}`;
    try {
      checkOptions(attempt, given, this.#inputs);
      const { training = false, mask } = given as LayerInputs;
      checkFlag(attempt, "training", training);
      const run = () => {
        const options = { ...given, training, mask: mask == null ? undefined : this.acceptMask(mask) };
        const input = this.accept(x, options) as never;
        if (!this.#isBuilt) this.#build(attempt, input, options);
        const output = body(input, options);
        const regularizer = this.#activityRegularizer;
        if (regularizer) for (const y of tensorsIn(output)) addLoss(() => activityLoss(regularizer, y));
        observe(this, output);
        return output;
      };
      return disposable(tidy(run));
    } catch (error) {
      throw located(error, attempt, this);
    }
  }

  /**
   * Declares the weight in the field `name`. It is made now if its shape is known, and else at the first call.
   * The options `<name>Initializer`, `<name>Regularizer` and `<name>Constraint` apply to it.
   */
  protected addWeight(name: string, spec: WeightSpec<Options>): void {
    const { attempt } = this;
    const { shape, seed, trainable = true, dtype = this.#precision.weights, options: prefix = name } = spec;
    const initializer = this.#options[`${prefix}Initializer`] ?? spec.initializer ?? "glorotUniform";
    const slot = new WeightSlot(this, {
      ...{ name, shape, seed, trainable, dtype },
      initializer: initializerOf(attempt, initializer),
      regularizer: this.#rule(`${prefix}Regularizer`) ?? spec.regularizer,
      constraint: this.#rule(`${prefix}Constraint`) ?? spec.constraint,
    });
    Reflect.set(this, name, undefined);
    // A layer has all of its weights or none.
    if (slot.isReady && this.#slots.every(({ variable }) => variable)) slot.settle(attempt);
    this.#slots.push(slot);
    this.#isBuilt = false;
  }

  /** Adds a scalar to the loss of `fit`. It is computed only where losses are collected. */
  protected addLoss(compute: () => Tensor): void {
    addLoss(compute);
  }

  /** A weight in the dtype of the arithmetic. */
  protected read(weight: Variable, dtype: DType = this.computeDtype): Operand {
    return weight.dtype === dtype ? weight : raw.Cast(weight, { DstT: dtype });
  }

  /**
   * An input as floats, of a shape such as `["batch", "time", 8]` or `["...", 8]`. A layer that was given a
   * `dtype` casts to it. Of the others, one with weights takes float32, and one without takes any float.
   */
  protected floats(x: unknown, shape: readonly (number | string)[] = ["..."], name = "input"): Tensor {
    const layer = this.constructor.name;
    const { computeDtype } = this;
    const given = asTensor(x, `run ${layer}`, computeDtype);
    const { kind, size } = DTYPES[given.dtype];
    const isStated = this.#options.dtype !== undefined;
    if (kind === "float" && !isStated && this.#slots.length === 0)
      return checkInput(layer, given, { shape, name, dtype: given.dtype });
    const casts = isStated ? ["float", "int", "bool"].includes(kind) : kind === "float" && size === 2;
    const isCast = casts && given.dtype !== computeDtype;
    const input = isCast ? raw.Cast(given, { DstT: computeDtype }) : given;
    return checkInput(layer, input, { shape, name, dtype: computeDtype });
  }

  /** An input of any dtype, for a layer that only moves elements. Floats follow the layer's `dtype`. */
  protected elements(x: unknown, shape: readonly (number | string)[] = ["..."]): Tensor {
    const layer = this.constructor.name;
    const given = asTensor(x, `run ${layer}`);
    if (DTYPES[given.dtype].kind === "float") return this.floats(Array.isArray(x) ? x : given, shape);
    return checkInput(layer, given, { shape, dtype: given.dtype });
  }

  /** An input whose integers, such as pixels, become floats. */
  protected numbers(x: unknown): Tensor {
    const given = asTensor(x, `run ${this.constructor.name}`, this.computeDtype);
    return DTYPES[given.dtype].kind === "int" ? raw.Cast(given, { DstT: this.computeDtype }) : given;
  }

  #build(attempt: string, input: Tensor, options: Options): void {
    for (const slot of this.#slots) slot.settle(attempt, input, options);
    // Layers in its fields did not exist yet when its constructor was told to freeze it.
    if (!this.trainable && this.#options.trainable === false) this.trainable = false;
    this.#isBuilt = true;
  }

  #rule(option: string): Regularizer | undefined {
    const rule = this.#options[option] ?? undefined;
    if (rule === undefined || typeof rule === "function") return rule as Regularizer | undefined;
    throw cannot(this.attempt, `${option} must be a function of a tensor, not a ${typeof rule}`);
  }
}
