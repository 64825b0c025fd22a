import { checkFlag, checkInteger } from "../../base/options.ts";
import type { Int } from "../../graph/sizes.ts";
import { raw } from "../../ops/raw.ts";
import type { Input } from "../../ops/types.ts";
import type { Operand } from "../../tensor/operand.ts";
import { isRecord } from "../../tensor/structure.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { activationOf, weightOptions } from "../base/options.ts";
import { partSeed } from "../base/seeds.ts";
import type {
  Activation,
  Floats,
  InitializerChoice,
  Weight,
  WeightOptions,
  WeightRules,
} from "../base/types.ts";
import { inputSize } from "../base/weight_slot.ts";
import { affine } from "../core/dense.ts";
import { checkRate, Dropout } from "../core/dropout.ts";
import { Recurrent, type SequenceOptions, TWIN } from "./recurrent.ts";
import { blankStep, swapped, type Unrolled, type Unrolling, unroll } from "./unroll.ts";

/** The options of every built-in recurrence. "recurrent" names the rules of `recurrentKernel`. */
export interface CellOptions
  extends Pick<SequenceOptions, "dtype" | "trainable">,
    WeightOptions,
    WeightRules<"kernel" | "recurrent" | "bias"> {
  /** By default, tanh. */
  activation?: Activation;
  /** By default, true. */
  useBias?: boolean;
  /** The rate at which training drops inputs, the same ones at every step. By default, 0. */
  dropout?: number;
  /** The rate at which it drops hidden units on their way to the next step. By default, 0. */
  recurrentDropout?: number;
}

export const CELL_OPTIONS: readonly string[] = [
  ...["activation", "useBias", "dropout", "recurrentDropout", "initializer", "seed"],
  ...weightOptions("kernel", "recurrent", "bias"),
];

/** What a SimpleRNN or a GRU carries from step to step: [batch, units]. */
export interface HiddenState<T = Floats> {
  hidden: T;
}

/** How one kind of recurrence differs from another in its weights and state. */
export interface Recurrence {
  /** The arguments of its constructor that come before the options. */
  readonly inputs: number | undefined;
  readonly units: number;
  /** Its options besides those of every recurrence. */
  readonly known: readonly string[];
  /** How many sets of units lie side by side in its weights. */
  readonly gates: number;
  /** The keys of its state. */
  readonly state: readonly string[];
  /** Whether the recurrent product has a bias too, in a second row. */
  readonly hasTwoBiases?: boolean;
  /** Turns the bias's initializer into the one to use. */
  readonly initialBias?: (given: InitializerChoice) => InitializerChoice;
  /** The sizes that a convolution's kernels start with, and the axis of its input's channels. */
  readonly window?: readonly number[];
  readonly channelAxis?: number;
}

/** From the state, the inputs' share of the gates, and the hidden state after dropout, to the next state. */
export type Step<State> = (state: State, projected: Tensor, hidden: Tensor) => State;

/** The options with another seed, far from the parts of it that one layer uses. */
export function twinOptions<Options extends CellOptions>(options: Options): Options {
  return { ...options, seed: partSeed("create Bidirectional", options.seed, 16) };
}

/** A recurrence whose gates are a product of the input plus a product of the hidden state. */
export abstract class Gated<State extends HiddenState> extends Recurrent<State> {
  /** [inputs, gates * units] */
  readonly kernel!: Weight;
  /** [units, gates * units] */
  readonly recurrentKernel!: Weight;
  /** There is none without `useBias`. */
  readonly bias!: Weight;
  readonly dropout: Dropout | undefined;
  readonly recurrentDropout: Dropout | undefined;
  readonly #recurrence: Recurrence;
  readonly #options: CellOptions & SequenceOptions;
  readonly #activation: (x: Tensor) => Tensor;

  protected constructor(recurrence: Recurrence, options: CellOptions & SequenceOptions) {
    const given = options?.biasInitializer ?? "zeros";
    const biasInitializer = recurrence.initialBias?.(given) ?? given;
    super(isRecord(options) ? { ...options, biasInitializer } : options, [
      ...CELL_OPTIONS,
      ...recurrence.known,
    ]);
    const { attempt } = this;
    const { initializer, seed } = options;
    const { inputs, units, gates, window = [], channelAxis = -1 } = recurrence;
    const width = gates * checkInteger(attempt, "units", units, [1]);
    const useBias = checkFlag(attempt, "useBias", options.useBias ?? true);
    const rates = [options.dropout, options.recurrentDropout].map((rate) => checkRate(attempt, rate ?? 0));
    this.#recurrence = recurrence;
    this.#options = { ...options };
    this.#activation = activationOf(attempt, options.activation ?? "tanh");
    this.addWeight("kernel", {
      shape: [...window, inputs ?? inputSize(channelAxis), width],
      initializer,
      seed,
    });
    this.addWeight("recurrentKernel", {
      shape: [...window, units, width],
      initializer: "orthogonal",
      options: "recurrent",
      seed: partSeed(attempt, seed, 1),
    });
    if (useBias)
      this.addWeight("bias", {
        shape: recurrence.hasTwoBiases ? [2, width] : [width],
        seed: partSeed(attempt, seed, 2),
      });
    [this.dropout, this.recurrentDropout] = rates.map((rate, i) =>
      rate > 0 ? new Dropout(rate, { seed: partSeed(attempt, seed, 3 + i) }) : undefined,
    );
  }

  /** The size of its output's last axis, or for a convolution its filters. */
  get units(): number {
    return this.#recurrence.units;
  }

  /** @internal */
  [TWIN](changes: SequenceOptions): this {
    const { inputs, units } = this.#recurrence;
    const options = { ...twinOptions(this.#options), ...changes };
    return Reflect.construct(this.constructor, [...(inputs ? [inputs] : []), units, options]);
  }

  /** The formula of a step. `kernel` is the recurrent one. */
  protected abstract stepWith(kernel: Tensor): Step<State>;

  protected activate(x: Tensor): Tensor {
    return this.#activation(x);
  }

  protected override accept(x: Input): Tensor {
    return this.floats(x, ["batch", "time", this.kernel?.shape[0] ?? "features"]);
  }

  /** The inputs' share of the gates, for all the steps of [time, batch, ...] at once. */
  protected project(x: Tensor, kernel: Operand, bias: Operand | undefined): Tensor {
    return affine(x, { kernel, bias });
  }

  protected stateShape(x: Tensor): Int[] {
    return [x.dim(0), this.units];
  }

  protected firstState(x: Tensor): State {
    const zeros = raw.Fill(this.stateShape(x), 0, { T: x.dtype });
    return Object.fromEntries(this.#recurrence.state.map((key) => [key, zeros])) as never;
  }

  protected unroll(x: Tensor, how: Unrolling<State>): Unrolled<State> {
    const keptOf = (dropout: Dropout | undefined, like: () => Tensor): Tensor | undefined =>
      how.training ? dropout?.forward(raw.OnesLike(like()), { training: true }) : undefined;
    const keptInputs = keptOf(this.dropout, () => blankStep(x));
    const keptUnits = keptOf(this.recurrentDropout, () => how.state.hidden);
    const steps = keptInputs ? swapped(x).mul(keptInputs) : swapped(x);
    const bias = this.bias && this.read(this.bias);
    const inputBias = this.#recurrence.hasTwoBiases ? bias?.slice("0") : bias;
    // Read once, outside the loop.
    const step = this.stepWith(raw.Identity(this.read(this.recurrentKernel)));
    return unroll(
      (state, projected) => step(state, projected, keptUnits ? state.hidden.mul(keptUnits) : state.hidden),
      this.project(steps, this.read(this.kernel), inputBias),
      how,
    );
  }
}
