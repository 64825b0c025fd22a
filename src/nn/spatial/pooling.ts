import { cannot } from "../../../ffi/error.ts";
import { checkChoice } from "../../base/options.ts";
import { dimsOf, times } from "../../graph/sizes.ts";
import { withOneBatchAxis } from "../../library/nn/layout.ts";
import { avgPool, maxPool } from "../../library/nn/pooling.ts";
import { raw } from "../../ops/raw.ts";
import type { Input } from "../../ops/types.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { type Extent, GridLayer, type GridOptions } from "./grid.ts";

/** The options of a new pooling layer. */
export interface PoolOptions extends GridOptions {
  /** By default, 2. */
  poolSize?: Extent;
  /** The same as `poolSize`. */
  size?: Extent;
  /** By default, the size. */
  strides?: Extent;
  /** "valid", the default, keeps the window inside the input. "same" pads it. */
  padding?: "valid" | "same";
}

abstract class Pooling extends GridLayer {
  readonly #size: number[];
  readonly #strides: number[];
  readonly #padding: "VALID" | "SAME";

  constructor(options: PoolOptions = {}) {
    super(options, ["poolSize", "size", "strides", "padding"]);
    if (options.size !== undefined && options.poolSize !== undefined)
      throw cannot(this.attempt, "size and poolSize are one option. Give one of them");
    const { poolSize = 2, size = poolSize, strides = size, padding = "valid" } = options;
    this.#size = this.extent("size", size);
    this.#strides = this.extent("strides", strides);
    this.#padding =
      checkChoice(this.attempt, "padding", padding, ["valid", "same"]) === "same" ? "SAME" : "VALID";
  }

  protected abstract get pool(): typeof avgPool;

  protected override accept(x: Input): Tensor {
    const input = super.accept(x);
    if (this.#padding === "VALID") this.checkFit(input, this.#size);
    return input;
  }

  protected transform(x: Tensor): Tensor {
    if (this.rank === 3 && (x.dtype === "float64" || x.dtype === "float16")) return this.#byPlanes(x);
    return this.pool(x, this.#size, this.#strides, this.#padding);
  }

  /** The kernels for volumes lack these dtypes. Pooling each plane, and then along the depth, is the same. */
  #byPlanes(x: Tensor): Tensor {
    const [size, strides, padding] = [this.#size, this.#strides, this.#padding];
    const planes = withOneBatchAxis(x, 3, (images) =>
      this.pool(images, size.slice(1), strides.slice(1), padding),
    );
    const [batch, depth, ...plane] = dimsOf(planes);
    const columns = raw.Reshape(planes, [batch, depth, times(plane[0]!, plane[1]!), plane[2]]);
    const pooled = this.pool(columns, [size[0]!, 1], [strides[0]!, 1], padding);
    return raw.Reshape(pooled, [batch, pooled.dim(1), ...plane]);
  }
}

abstract class MaxPooling extends Pooling {
  protected get pool(): typeof avgPool {
    return maxPool;
  }
}

abstract class AveragePooling extends Pooling {
  protected get pool(): typeof avgPool {
    return avgPool;
  }
}

/** The largest value in each window of [batch, steps, channels]. */
export class MaxPooling1D extends MaxPooling {
  protected static override readonly rank = 1;
}

/** The largest value in each window of [batch, height, width, channels]. */
export class MaxPooling2D extends MaxPooling {}

/** The largest value in each window of [batch, depth, height, width, channels]. */
export class MaxPooling3D extends MaxPooling {
  protected static override readonly rank = 3;
}

/** The mean of each window of [batch, steps, channels]. Padding does not count. */
export class AveragePooling1D extends AveragePooling {
  protected static override readonly rank = 1;
}

/** The mean of each window of [batch, height, width, channels]. Padding does not count. */
export class AveragePooling2D extends AveragePooling {}

/** The mean of each window of [batch, depth, height, width, channels]. Padding does not count. */
export class AveragePooling3D extends AveragePooling {
  protected static override readonly rank = 3;
}

/** The same as MaxPooling2D. */
export class MaxPool2D extends MaxPooling2D {}

/** The same as AveragePooling2D. */
export class AvgPool2D extends AveragePooling2D {}
