import { checkChoice } from "../../base/options.ts";
import { dimsOf, times } from "../../graph/sizes.ts";
import { type ResizeMethod, resize } from "../../library/image/resize.ts";
import { inDType } from "../../library/nn/precision.ts";
import { raw } from "../../ops/raw.ts";
import type { Input } from "../../ops/types.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { type Extent, GridLayer, type GridOptions } from "./grid.ts";

/** The options of a new upsampling layer. */
export interface UpSamplingOptions extends GridOptions {
  /** The factor along each axis. By default, 2. */
  size?: Extent;
  /** For images only. By default, "nearest", which repeats each element. */
  interpolation?: ResizeMethod;
}

export const INTERPOLATIONS: readonly ResizeMethod[] = [
  "nearest",
  "bilinear",
  "bicubic",
  "area",
  "lanczos3",
  "lanczos5",
  "gaussian",
  "mitchellcubic",
];

abstract class UpSampling extends GridLayer {
  readonly #factors: number[];
  readonly #method: ResizeMethod;

  constructor(options: UpSamplingOptions = {}) {
    super(options, ["size", "interpolation"]);
    const { size = 2, interpolation = "nearest" } = options;
    this.#factors = this.extent("size", size);
    this.#method = checkChoice(
      this.attempt,
      "interpolation",
      interpolation,
      this.rank === 2 ? INTERPOLATIONS : ["nearest"],
    );
  }

  protected override accept(x: Input): Tensor {
    return this.#method === "nearest" ? this.elements(x, this.layout()) : super.accept(x);
  }

  protected transform(x: Tensor): Tensor {
    if (this.#method === "nearest")
      return this.#factors.reduce((y, factor, at) => repeated(y, at + 1, factor), x);
    const size = this.#factors.map((factor, at) => times(x.dim(at + 1), factor));
    return inDType(resize(x, size, { method: this.#method }), x.dtype);
  }
}

function repeated(x: Tensor, axis: number, count: number): Tensor {
  const sizes = dimsOf(x);
  const copies = raw.Tile(x.expandDims(axis + 1), sizes.map(() => 1).toSpliced(axis + 1, 0, count));
  return raw.Reshape(copies, sizes.with(axis, times(sizes[axis]!, count)));
}

/** Enlarges [batch, steps, channels] by a whole factor. */
export class UpSampling1D extends UpSampling {
  protected static override readonly rank = 1;
}

/** Enlarges [batch, height, width, channels] by a whole factor. */
export class UpSampling2D extends UpSampling {}

/** Enlarges [batch, depth, height, width, channels] by a whole factor. */
export class UpSampling3D extends UpSampling {
  protected static override readonly rank = 3;
}
