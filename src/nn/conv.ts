import { checkInteger, checkOptions } from "../base/options.ts";
import { raw } from "../ops/raw.ts";
import type { Input } from "../ops/types.ts";
import { tidy } from "../tensor/scope.ts";
import type { Tensor } from "../tensor/tensor.ts";
import type { DenseOptions } from "./dense.ts";
import { activationOf, checkFlag, checkForward, type Floats, type ForwardOptions } from "./layer.ts";
import { Module } from "./module.ts";
import { createWeight, type Weight } from "./weights.ts";
import { checkExtent, checkImages, type Extent, type Padding, type Window, windowOf } from "./window.ts";

/** The options of a new Conv2D. */
export interface Conv2DOptions extends DenseOptions {
  /** By default, 3. */
  kernelSize?: Extent;
  /** By default, 1. */
  strides?: Extent;
  /** By default, "valid". */
  padding?: Padding;
}

/**
 * A convolution over images that are [batch, height, width, channels].
 *
 * @example
 * ```ts
 * using conv = new tf.nn.Conv2D(1, 8, { kernelSize: 3, activation: "relu" });
 * conv.forward(tf.ones([1, 28, 28, 1])).shape; // [1, 26, 26, 8]
 * ```
 */
export class Conv2D extends Module {
  /** [height, width, inChannels, filters] */
  readonly kernel: Weight;
  readonly bias: Weight | undefined;
  readonly #window: Window & { channels: number };
  readonly #activation: (x: Tensor) => Floats;

  constructor(inChannels: number, filters: number, options: Conv2DOptions = {}) {
    super();
    const attempt = "create Conv2D";
    checkOptions(attempt, options, [
      "kernelSize",
      "strides",
      "padding",
      "activation",
      "useBias",
      "initializer",
      "seed",
    ]);
    const { kernelSize = 3, strides = 1, padding } = options;
    const size = checkExtent(attempt, "kernelSize", kernelSize);
    const channels = checkInteger(attempt, "inChannels", inChannels, [1]);
    const shape = [...size, channels, checkInteger(attempt, "filters", filters, [1])];
    const useBias = checkFlag(attempt, "useBias", options.useBias ?? true);
    this.#window = { ...windowOf(attempt, { size, strides, padding }), channels };
    this.#activation = activationOf(attempt, options.activation);
    this.kernel = createWeight(attempt, { ...options, name: "kernel", shape });
    this.bias = useBias
      ? createWeight(attempt, { name: "bias", shape: [filters], initializer: "zeros" })
      : undefined;
  }

  forward(x: Input, options: ForwardOptions = {}): Floats {
    checkForward("Conv2D", options);
    return tidy(() => {
      const y = raw.Conv2D(checkImages("Conv2D", x, this.#window), this.kernel, this.#window.attrs);
      return this.#activation(this.bias ? raw.BiasAdd(y, this.bias) : y);
    });
  }
}
