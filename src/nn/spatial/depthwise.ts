/** Convolutions of each channel by itself. */
import { checkInteger } from "../../base/options.ts";
import { convolution, depthwiseConv2d } from "../../library/nn/convolution.ts";
import type { Operand } from "../../tensor/operand.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { weightOptions, withInputSize } from "../base/options.ts";
import { partSeed } from "../base/seeds.ts";
import type { Weight, WeightRules } from "../base/types.ts";
import { FilterLayer, type FilterOptions, type Sliding } from "./filters.ts";

/** The options of a new depthwise convolution. */
export interface DepthwiseOptions extends FilterOptions, WeightRules<"depthwise"> {
  /** How many output channels each input channel gives. By default, 1. */
  depthMultiplier?: number;
}

/** The options of a new separable convolution. */
export interface SeparableOptions extends DepthwiseOptions, WeightRules<"pointwise"> {}

const OPTIONS = ["depthMultiplier", ...weightOptions("depthwise")];

function convolveEach(x: Tensor, kernel: Operand, { strides, padding, dilations }: Sliding): Tensor {
  if (strides.length === 2) return depthwiseConv2d(x, kernel, strides, padding, { dilations });
  // The kernel wants one stride for both axes, and any will do over a height of 1.
  const options = { dilations: [1, dilations[0]!] };
  return depthwiseConv2d(x.expandDims(1), kernel.expandDims(0), strides[0]!, padding, options).squeeze(1);
}

abstract class Depthwise extends FilterLayer {
  /** [...kernelSize, channels, depthMultiplier] */
  readonly kernel!: Weight;

  constructor(options: DepthwiseOptions = {}) {
    super(options, OPTIONS);
    const { initializer, seed } = options;
    const multiplier = checkInteger(this.attempt, "depthMultiplier", options.depthMultiplier ?? 1, [1]);
    const shape = [...this.window.size, this.inputChannels, multiplier];
    this.addWeight("kernel", { shape, initializer, seed, options: "depthwise" });
    this.addBias((x) => this.inputChannels(x, {}) * multiplier);
  }

  protected get channels(): number | undefined {
    return this.kernel?.shape.at(-2);
  }

  protected convolve(x: Tensor): Tensor {
    return convolveEach(x, this.read(this.kernel), this.window);
  }
}

abstract class Separable extends FilterLayer {
  /** [...kernelSize, channels, depthMultiplier] */
  readonly depthwiseKernel!: Weight;
  /** [1, ..., channels * depthMultiplier, filters] */
  readonly pointwiseKernel!: Weight;

  constructor(filters: number, options?: SeparableOptions);
  constructor(inChannels: number, filters: number, options?: SeparableOptions);
  constructor(...args: unknown[]) {
    const attempt = `create ${new.target.name}`;
    const [channels, sizes, options] = withInputSize<SeparableOptions>(attempt, args, 1);
    super(options, [...OPTIONS, ...weightOptions("pointwise")]);
    const { initializer, seed } = options;
    const { size } = this.window;
    const filters = checkInteger(attempt, "filters", sizes[0], [1]);
    const multiplier = checkInteger(attempt, "depthMultiplier", options.depthMultiplier ?? 1, [1]);
    const shape = [...size, channels ?? this.inputChannels, multiplier];
    const between = channels ? channels * multiplier : (x: Tensor) => this.inputChannels(x, {}) * multiplier;
    this.addWeight("depthwiseKernel", { shape, initializer, seed, options: "depthwise" });
    this.addWeight("pointwiseKernel", {
      shape: [...size.map(() => 1), between, filters],
      initializer,
      seed: partSeed(attempt, seed, 1),
      options: "pointwise",
    });
    this.addBias(filters);
  }

  protected get channels(): number | undefined {
    return this.depthwiseKernel?.shape.at(-2);
  }

  protected convolve(x: Tensor): Tensor {
    const filtered = convolveEach(x, this.read(this.depthwiseKernel), this.window);
    return convolution(filtered, this.read(this.pointwiseKernel));
  }
}

/** Convolves each channel of [batch, steps, channels] by itself. */
export class DepthwiseConv1D extends Depthwise {
  protected static override readonly rank = 1;
}

/** Convolves each channel of [batch, height, width, channels] by itself. */
export class DepthwiseConv2D extends Depthwise {}

/** A DepthwiseConv1D, and then a mixing of the channels into `filters`. */
export class SeparableConv1D extends Separable {
  protected static override readonly rank = 1;
}

/** A DepthwiseConv2D, and then a mixing of the channels into `filters`. */
export class SeparableConv2D extends Separable {}
