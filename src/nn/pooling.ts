import { checkOptions } from "../base/options.ts";
import { raw } from "../ops/raw.ts";
import type { Input } from "../ops/types.ts";
import { tidy } from "../tensor/scope.ts";
import { checkForward, type Floats, type ForwardOptions } from "./layer.ts";
import { Module } from "./module.ts";
import { checkExtent, checkImages, type Extent, type Padding, type Window, windowOf } from "./window.ts";

/** The options of a new MaxPool2D or AvgPool2D. */
export interface PoolOptions {
  /** By default, 2. */
  size?: Extent;
  /** By default, the size. */
  strides?: Extent;
  /** By default, "valid". */
  padding?: Padding;
}

abstract class Pool2D extends Module {
  readonly #op: "MaxPool" | "AvgPool";
  readonly #window: Window;

  constructor(op: "MaxPool" | "AvgPool", options: PoolOptions) {
    super();
    const attempt = `create ${op}2D`;
    checkOptions(attempt, options, ["size", "strides", "padding"]);
    const { size = 2, strides = size, padding } = options;
    this.#op = op;
    this.#window = windowOf(attempt, { size: checkExtent(attempt, "size", size), strides, padding });
  }

  forward(x: Input, options: ForwardOptions = {}): Floats {
    const layer = `${this.#op}2D`;
    checkForward(layer, options);
    const attrs = { ...this.#window.attrs, ksize: [1, ...this.#window.size, 1] };
    return tidy(() => raw[this.#op](checkImages(layer, x, this.#window), attrs)) as Floats;
  }
}

/** The largest value in each window of images that are [batch, height, width, channels]. */
export class MaxPool2D extends Pool2D {
  constructor(options: PoolOptions = {}) {
    super("MaxPool", options);
  }
}

/** The mean of each window of images that are [batch, height, width, channels]. Padding does not count. */
export class AvgPool2D extends Pool2D {
  constructor(options: PoolOptions = {}) {
    super("AvgPool", options);
  }
}
