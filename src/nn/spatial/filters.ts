/** What all the convolutions share: a window, a bias and an activation. */
import { checkChoice, checkFlag } from "../../base/options.ts";
import { raw } from "../../ops/raw.ts";
import type { Input } from "../../ops/types.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { activationOf, weightOptions } from "../base/options.ts";
import type { Activation, Weight, WeightOptions, WeightRules } from "../base/types.ts";
import { type FromInput, inputSize } from "../base/weight_slot.ts";
import { type Extent, GridLayer, type GridOptions } from "./grid.ts";

/** The options of every convolution. */
export interface FilterOptions extends GridOptions, WeightOptions, WeightRules<"bias"> {
  /** By default, 3. */
  kernelSize?: Extent;
  /** By default, 1. */
  strides?: Extent;
  /**
   * "valid", the default, keeps the window inside the input. "same" pads it, so that only the strides shrink it.
   * "causal" pads the start of a sequence, so that no step sees a later one.
   */
  padding?: "valid" | "same" | "causal";
  /** The distance between the elements that a filter meets. By default, 1. */
  dilationRate?: Extent;
  /** By default, none. */
  activation?: Activation;
  /** By default, true. */
  useBias?: boolean;
}

export interface Sliding {
  readonly size: number[];
  readonly strides: number[];
  readonly dilations: number[];
  /** The size with its dilation. */
  readonly reach: number[];
  readonly padding: "VALID" | "SAME";
}

const OPTIONS = [
  "kernelSize",
  "strides",
  "padding",
  "dilationRate",
  "activation",
  "useBias",
  "initializer",
  "seed",
];

export abstract class FilterLayer extends GridLayer {
  declare readonly bias: Weight | undefined;
  readonly #window: Sliding;
  readonly #isCausal: boolean;
  readonly #useBias: boolean;
  readonly #activation: (x: Tensor) => Tensor;

  constructor(options: FilterOptions, known: readonly string[]) {
    super(options, [...OPTIONS, ...weightOptions("bias"), ...known]);
    const { attempt } = this;
    const { kernelSize = 3, strides = 1, dilationRate = 1, padding = "valid" } = options;
    const [size, dilations] = [
      this.extent("kernelSize", kernelSize),
      this.extent("dilationRate", dilationRate),
    ];
    checkChoice(attempt, "padding", padding, [
      "valid",
      "same",
      ...(this.rank === 1 && this.shrinks ? ["causal"] : []),
    ]);
    this.#window = {
      size,
      dilations,
      strides: this.extent("strides", strides),
      reach: size.map((each, at) => (each - 1) * dilations[at]! + 1),
      padding: padding === "same" ? "SAME" : "VALID",
    };
    this.#isCausal = padding === "causal";
    this.#useBias = checkFlag(attempt, "useBias", options.useBias ?? true);
    this.#activation = activationOf(attempt, options.activation);
  }

  protected get window(): Sliding {
    return this.#window;
  }

  /** Whether the window slides over the input, and not over the output. */
  protected get shrinks(): boolean {
    return true;
  }

  /** How many channels its weights were made for. */
  protected abstract get channels(): number | undefined;

  protected abstract convolve(x: Tensor): Tensor;

  /** For the shape of a weight. */
  protected get inputChannels(): FromInput<number, unknown> {
    return inputSize(this.channelAxis);
  }

  /** Call it last, since the bias follows the kernels. */
  protected addBias(size: number | FromInput<number, unknown>): void {
    if (this.#useBias) this.addWeight("bias", { shape: [size], initializer: "zeros" });
  }

  protected override accept(x: Input): Tensor {
    const input = this.floats(x, this.layout(this.channels));
    const { padding, reach } = this.#window;
    if (padding === "VALID" && this.shrinks && !this.#isCausal) this.checkFit(input, reach);
    return input;
  }

  protected transform(x: Tensor): Tensor {
    const padded = this.#isCausal
      ? raw.Pad(x, [
          [0, 0],
          [this.#window.reach[0]! - 1, 0],
          [0, 0],
        ])
      : x;
    const y = this.convolve(padded);
    return this.bias ? raw.BiasAdd(y, this.read(this.bias)) : y;
  }

  /** It comes after the channels are back in their place, as a softmax is over the last axis. */
  protected override call(x: Tensor): Tensor {
    return this.#activation(super.call(x, {}));
  }
}
