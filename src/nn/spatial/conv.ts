import { cannot } from "../../../ffi/error.ts";
import { checkInteger } from "../../base/options.ts";
import { conv1d, conv2d, conv3d } from "../../library/nn/convolution.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { weightOptions, withInputSize } from "../base/options.ts";
import type { Weight, WeightRules } from "../base/types.ts";
import { FilterLayer, type FilterOptions } from "./filters.ts";

/** The options of a new Conv1D, Conv2D or Conv3D. */
export interface Conv2DOptions extends FilterOptions, WeightRules<"kernel"> {
  /** Splits the channels and the filters into this many groups, each convolved by itself. By default, 1. */
  groups?: number;
}

abstract class Conv extends FilterLayer {
  /** [...kernelSize, inChannels / groups, filters] */
  readonly kernel!: Weight;
  readonly #groups: number;

  constructor(filters: number, options?: Conv2DOptions);
  constructor(inChannels: number, filters: number, options?: Conv2DOptions);
  constructor(...args: unknown[]) {
    const [channels, sizes, options] = withInputSize<Conv2DOptions>(`create ${new.target.name}`, args, 1);
    super(options, ["groups", ...weightOptions("kernel")]);
    const { attempt } = this;
    const { initializer, seed } = options;
    const filters = checkInteger(attempt, "filters", sizes[0], [1]);
    const groups = checkInteger(attempt, "groups", options.groups ?? 1, [1]);
    const share = (count: number, what: string): number => {
      if (count % groups === 0) return count / groups;
      throw cannot(attempt, `${count} ${what} do not divide among ${groups} groups`);
    };
    share(filters, "filters");
    this.#groups = groups;
    const inputs = channels
      ? share(channels, "channels")
      : (x: Tensor) => share(this.inputChannels(x, {}), "channels");
    this.addWeight("kernel", { shape: [...this.window.size, inputs, filters], initializer, seed });
    this.addBias(filters);
  }

  protected get channels(): number | undefined {
    return this.kernel && this.kernel.shape.at(-2)! * this.#groups;
  }

  protected convolve(x: Tensor): Tensor {
    const { strides, padding, dilations } = this.window;
    return [conv1d, conv2d, conv3d][this.rank - 1]!(x, this.read(this.kernel), strides, padding, {
      dilations,
    });
  }
}

/** A convolution over sequences that are [batch, steps, channels]. */
export class Conv1D extends Conv {
  protected static override readonly rank = 1;
}

/**
 * A convolution over images that are [batch, height, width, channels].
 *
 * @example
 * ```ts
 * using conv = new tf.nn.Conv2D(8, { kernelSize: 3, activation: "relu" });
 * conv.forward(tf.ones([1, 28, 28, 1])).shape; // [1, 26, 26, 8]
 * ```
 */
export class Conv2D extends Conv {}

/** A convolution over volumes that are [batch, depth, height, width, channels]. */
export class Conv3D extends Conv {
  protected static override readonly rank = 3;
}
