import { checkFlag } from "../../base/options.ts";
import { inDType, widened } from "../../library/nn/precision.ts";
import { raw } from "../../ops/raw.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { checkInput, staticSize } from "../base/inputs.ts";
import type { LayerInputs } from "../base/types.ts";
import { GridLayer, type GridOptions } from "./grid.ts";

/** The options of a new global pooling layer. */
export interface GlobalPoolOptions extends GridOptions {
  /** Keeps the spatial axes, with a size of 1. By default, false. */
  keepdims?: boolean;
}

abstract class GlobalPooling extends GridLayer {
  readonly #keepDims: boolean;

  constructor(options: GlobalPoolOptions = {}) {
    super(options, ["keepdims"]);
    this.#keepDims = checkFlag(this.attempt, "keepdims", options.keepdims ?? false);
  }

  protected reduce(op: "Max" | "Mean" | "Sum", x: Tensor): Tensor {
    return raw[op](x, [1, 2, 3].slice(0, this.rank), { keep_dims: this.#keepDims });
  }
}

abstract class GlobalMax extends GlobalPooling {
  protected transform(x: Tensor): Tensor {
    return this.reduce("Max", x);
  }
}

abstract class GlobalAverage extends GlobalPooling {
  protected transform(x: Tensor, { mask }: LayerInputs): Tensor {
    const wide = widened(x);
    if (!mask || this.rank > 1) return inDType(this.reduce("Mean", wide), x.dtype);
    const shape = [staticSize(x, 0), staticSize(x, 1)];
    const kept = checkInput(this.constructor.name, mask, { name: "mask", dtype: "bool", shape }).expandDims(
      2,
    );
    const count = this.reduce("Sum", kept.cast(wide.dtype));
    return inDType(raw.DivNoNan(this.reduce("Sum", raw.SelectV2(kept, wide, 0)), count), x.dtype);
  }
}

/** The largest value of each channel of [batch, steps, channels]. */
export class GlobalMaxPooling1D extends GlobalMax {
  protected static override readonly rank = 1;
}

/** The largest value of each channel of [batch, height, width, channels]. */
export class GlobalMaxPooling2D extends GlobalMax {}

/** The largest value of each channel of [batch, depth, height, width, channels]. */
export class GlobalMaxPooling3D extends GlobalMax {
  protected static override readonly rank = 3;
}

/** The mean of each channel of [batch, steps, channels], over the steps that are not masked. With none, it is 0. */
export class GlobalAveragePooling1D extends GlobalAverage {
  protected static override readonly rank = 1;
}

/** The mean of each channel of [batch, height, width, channels]. */
export class GlobalAveragePooling2D extends GlobalAverage {}

/** The mean of each channel of [batch, depth, height, width, channels]. */
export class GlobalAveragePooling3D extends GlobalAverage {
  protected static override readonly rank = 3;
}
