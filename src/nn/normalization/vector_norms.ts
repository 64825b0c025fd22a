/** Layers that rescale vectors, and do not centre them. */

import { checkNumber } from "../../base/ranges.ts";
import { inDType, widened } from "../../library/nn/precision.ts";
import type { Input } from "../../ops/types.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { type Axes, alignedWith, checkAxes, shapeAround, sizesAlong } from "../base/axes.ts";
import { BaseLayer } from "../base/base_layer.ts";
import type { LayerOptions, Weight } from "../base/types.ts";
import { unitLength } from "./unit_length.ts";

/** Divides each vector by the root of its mean square, and multiplies it by a learned scale. */
export class RMSNormalization extends BaseLayer {
  readonly scale!: Weight;
  readonly #axes: number[];
  readonly #epsilon: number;

  /** By default `axis` is the last, and `epsilon` is 1e-6. */
  constructor(options: LayerOptions & { axis?: Axes; epsilon?: number } = {}) {
    super(options, ["axis", "epsilon"], { keepsMask: true });
    this.#axes = checkAxes(this.attempt, "axis", options.axis ?? -1);
    this.#epsilon = checkNumber(this.attempt, "epsilon", options.epsilon ?? 1e-6, "of at least 0");
    this.addWeight("scale", { shape: sizesAlong(this.#axes), initializer: "ones" });
  }

  protected override accept(x: Input): Tensor {
    const input = this.floats(x);
    return this.floats(input, shapeAround(input, this.#axes, this.scale?.shape));
  }

  protected call(x: Tensor): Tensor {
    const wide = widened(x);
    const factor = wide.square().mean(this.#axes, { keepDims: true }).add(this.#epsilon).rsqrt();
    return inDType(
      wide.mul(factor).mul(alignedWith(x, this.#axes, this.read(this.scale, wide.dtype))),
      x.dtype,
    );
  }
}

/** Scales each vector to a length of 1. A vector of zeros stays as it is. */
export class UnitNormalization extends BaseLayer {
  readonly #axes: number[];

  /** By default `axis` is the last. */
  constructor(options: LayerOptions & { axis?: Axes } = {}) {
    super(options, ["axis"], { keepsMask: true });
    this.#axes = checkAxes(this.attempt, "axis", options.axis ?? -1);
  }

  protected call(x: Tensor): Tensor {
    return unitLength(x, this.#axes, 1e-12);
  }
}
