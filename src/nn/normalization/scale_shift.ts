/** What batch, layer and group normalisation share: a learned scale and shift, and arithmetic in 32 bits or more. */

import { checkFlag } from "../../base/options.ts";
import { checkNumber } from "../../base/ranges.ts";
import { inDType, widened } from "../../library/nn/precision.ts";
import type { Input } from "../../ops/types.ts";
import type { Operand } from "../../tensor/operand.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { alignedWith, shapeAround, sizesAlong } from "../base/axes.ts";
import { BaseLayer } from "../base/base_layer.ts";
import { weightOptions } from "../base/options.ts";
import type { LayerInputs, LayerOptions, Weight, WeightRules } from "../base/types.ts";
import { inputSize, type WeightShape } from "../base/weight_slot.ts";

export interface ScaleShiftOptions extends LayerOptions, WeightRules<"gamma" | "beta"> {
  /** Added to the variance. By default, 0.001. */
  epsilon?: number;
  /** Whether to add `beta`. By default, true. */
  center?: boolean;
  /** Whether to multiply by `gamma`. By default, true. */
  scale?: boolean;
}

export abstract class ScaleShift extends BaseLayer {
  /** Absent with `scale: false`. */
  readonly gamma!: Weight;
  /** Absent with `center: false`. */
  readonly beta!: Weight;
  readonly #epsilon: number;
  #axes: readonly number[] = [-1];

  constructor(options: ScaleShiftOptions, known: readonly string[]) {
    super(options, ["axis", "epsilon", "center", "scale", ...weightOptions("gamma", "beta"), ...known], {
      keepsMask: true,
    });
    this.#epsilon = checkNumber(this.attempt, "epsilon", options.epsilon ?? 1e-3, "of at least 0");
  }

  protected get epsilon(): number {
    return this.#epsilon;
  }

  /** Those of the input along which the weights lie. */
  protected get axes(): readonly number[] {
    return this.#axes;
  }

  /** A weight that has the sizes of those axes, if there is one yet. */
  protected get sized(): Weight | undefined {
    return this.gamma ?? this.beta;
  }

  /** Gives the weights' shape. */
  protected addScaleAndShift(
    axes: number[],
    size: number | undefined,
    { scale = true, center = true }: ScaleShiftOptions,
  ): WeightShape<unknown> {
    this.#axes = axes;
    const shape = axes.length === 1 ? [size ?? inputSize(axes[0]!)] : sizesAlong(axes);
    if (checkFlag(this.attempt, "scale", scale)) this.addWeight("gamma", { shape, initializer: "ones" });
    if (checkFlag(this.attempt, "center", center)) this.addWeight("beta", { shape, initializer: "zeros" });
    return shape;
  }

  protected override accept(x: Input): Tensor {
    const input = this.floats(x);
    return this.floats(input, shapeAround(input, this.#axes, this.sized?.shape));
  }

  protected abstract normalize(x: Tensor, options: LayerInputs): Tensor;

  protected call(x: Tensor, options: LayerInputs): Tensor {
    return inDType(this.normalize(widened(x), options), x.dtype);
  }

  /** A weight in the dtype of `x`, and in a shape that broadcasts against it. */
  protected beside(x: Tensor, weight: Weight): Operand {
    return alignedWith(x, this.#axes, this.read(weight, x.dtype));
  }

  protected scaleAndShift(x: Tensor): Tensor {
    const scaled = this.gamma ? x.mul(this.beside(x, this.gamma)) : x;
    return this.beta ? scaled.add(this.beside(x, this.beta)) : scaled;
  }
}
