import { cannot } from "../../../ffi/error.ts";
import { checkFlag } from "../../base/options.ts";
import { moments } from "../../library/nn/normalization.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { type Axes, checkAxes } from "../base/axes.ts";
import { withInputSize } from "../base/options.ts";
import { ScaleShift, type ScaleShiftOptions } from "./scale_shift.ts";

/** The options of a new LayerNormalization. */
export interface LayerNormOptions extends ScaleShiftOptions {
  /** What to normalise over. By default, the last axis. */
  axis?: Axes;
  /** Only divides by the standard deviation and scales, with no centring. By default, false. */
  rmsScaling?: boolean;
}

/** Normalises each vector of [..., size] by its own mean and variance, in training or not. */
export class LayerNormalization extends ScaleShift {
  readonly #isUncentred: boolean;

  constructor(options?: LayerNormOptions);
  constructor(size: number, options?: LayerNormOptions);
  constructor(...args: unknown[]) {
    const attempt = `create ${new.target.name}`;
    const [size, , options] = withInputSize<LayerNormOptions>(attempt, args, 0);
    super(options, ["rmsScaling"]);
    const axes = checkAxes(attempt, "axis", options.axis ?? -1);
    if (size && axes.length !== 1) throw cannot(attempt, "one size does not fit several axes. Leave it out");
    this.#isUncentred = checkFlag(attempt, "rmsScaling", options.rmsScaling ?? false);
    this.addScaleAndShift(axes, size, this.#isUncentred ? { center: false } : options);
  }

  protected normalize(x: Tensor): Tensor {
    const [mean, variance] = moments(x, this.axes, { keepdims: true });
    return this.scaleAndShift((this.#isUncentred ? x : x.sub(mean)).mul(variance.add(this.epsilon).rsqrt()));
  }
}

/** The same as LayerNormalization. */
export class LayerNorm extends LayerNormalization {}
