import { cannot } from "../../../ffi/error.ts";
import { checkNumber } from "../../base/ranges.ts";
import { batchNormalization, moments } from "../../library/nn/normalization.ts";
import { inDType } from "../../library/nn/precision.ts";
import { raw } from "../../ops/raw.ts";
import type { Input } from "../../ops/types.ts";
import type { Operand } from "../../tensor/operand.ts";
import { partialShapeOf, type Tensor } from "../../tensor/tensor.ts";
import { alignedWith, checkAxis, isLast, otherAxes } from "../base/axes.ts";
import { checkInput } from "../base/inputs.ts";
import { withInputSize } from "../base/options.ts";
import type { InitializerChoice, LayerInputs, Weight } from "../base/types.ts";
import { ScaleShift, type ScaleShiftOptions } from "./scale_shift.ts";

/** The options of a new BatchNormalization. */
export interface BatchNormOptions extends ScaleShiftOptions {
  /** That of the channels. By default, the last. */
  axis?: number;
  /** How much of the moving statistics each batch leaves. By default, 0.99. */
  momentum?: number;
  movingMeanInitializer?: InitializerChoice;
  movingVarianceInitializer?: InitializerChoice;
}

/**
 * Normalises each channel of [batch, ..., channels]. In training it uses the mean and variance of what is not
 * masked in the batch, and moves its own towards them. Otherwise, or when frozen, it uses its own.
 *
 * @example
 * ```ts
 * using norm = new tf.nn.BatchNormalization();
 * norm.forward([[0], [200]], { training: true }); // about [[-1], [1]]
 * ```
 */
export class BatchNormalization extends ScaleShift {
  readonly movingMean!: Weight;
  readonly movingVariance!: Weight;
  readonly #momentum: number;

  constructor(options?: BatchNormOptions);
  constructor(channels: number, options?: BatchNormOptions);
  constructor(...args: unknown[]) {
    const attempt = `create ${new.target.name}`;
    const [channels, , options] = withInputSize<BatchNormOptions>(attempt, args, 0);
    super(options, ["momentum", "movingMeanInitializer", "movingVarianceInitializer"]);
    this.#momentum = checkNumber(attempt, "momentum", options.momentum ?? 0.99, "from 0 to 1");
    const shape = this.addScaleAndShift([checkAxis(attempt, options.axis ?? -1)], channels, options);
    this.addWeight("movingMean", { shape, trainable: false, initializer: "zeros" });
    this.addWeight("movingVariance", { shape, trainable: false, initializer: "ones" });
  }

  protected override get sized(): Weight | undefined {
    return this.movingMean;
  }

  protected override accept(x: Input): Tensor {
    return isLast(this.axes)
      ? this.floats(x, ["...", "batch", this.sized?.size ?? "channels"])
      : super.accept(x);
  }

  protected normalize(x: Tensor, { training, mask }: LayerInputs): Tensor {
    const statistics: Operand[] =
      training && this.trainable
        ? this.#observe(x, mask).map((moment) => alignedWith(x, this.axes, moment))
        : [this.beside(x, this.movingMean), this.beside(x, this.movingVariance)];
    const [beta, gamma] = [this.beta, this.gamma].map((weight) => weight && this.beside(x, weight));
    return batchNormalization(x, statistics[0]!, statistics[1]!, beta ?? null, gamma ?? null, this.epsilon);
  }

  /** The batch's mean and variance, which the moving ones take in. */
  #observe(x: Tensor, mask: Input | undefined): Tensor[] {
    if (partialShapeOf(x)?.includes(0)) throw cannot("train a layer", "the batch is empty, and has no mean");
    const isOpen = x.rank === null && isLast(this.axes);
    const axes = isOpen ? raw.Range(0, raw.Rank(x).sub(1), 1) : otherAxes(x, this.axes);
    const found = mask ? this.#maskedMoments(x, mask) : [...moments(x, axes)];
    for (const [at, moving] of [this.movingMean, this.movingVariance].entries()) {
      const step = raw.Sub(this.read(moving, x.dtype), found[at]).mul(1 - this.#momentum);
      moving.assignSub(inDType(step, moving.dtype) as Tensor<"float32">);
    }
    return found;
  }

  #maskedMoments(x: Tensor, mask: Input): Tensor[] {
    const axes = otherAxes(x, this.axes);
    const expected = { name: "mask", dtype: "bool", shape: partialShapeOf(x)!.slice(0, -1) } as const;
    const kept = raw.BroadcastTo(
      checkInput(this.constructor.name, mask, expected).expandDims(-1),
      raw.Shape(x),
    );
    const count = kept.cast(x.dtype).sum(axes);
    const average = (values: Tensor) => raw.DivNoNan(raw.SelectV2(kept, values, 0).sum(axes), count);
    const mean = average(x);
    return [mean, average(raw.SquaredDifference(x, alignedWith(x, this.axes, mean)))];
  }
}

/** The same as BatchNormalization. */
export class BatchNorm extends BatchNormalization {}
