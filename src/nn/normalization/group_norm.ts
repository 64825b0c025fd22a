import { checkInteger } from "../../base/options.ts";
import { dimsOf } from "../../graph/sizes.ts";
import { moments } from "../../library/nn/normalization.ts";
import { raw } from "../../ops/raw.ts";
import type { Input } from "../../ops/types.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { axesIn, checkAxis, otherAxes, refuseInput } from "../base/axes.ts";
import { inputSize } from "../base/weight_slot.ts";
import { ScaleShift, type ScaleShiftOptions } from "./scale_shift.ts";

/** The options of a new GroupNormalization. */
export interface GroupNormOptions extends ScaleShiftOptions {
  /** By default, 32. With -1 each channel is a group, which is instance normalisation. */
  groups?: number;
  /** That of the channels. By default, the last. */
  axis?: number;
}

/** Normalises each group of channels of each example by its own mean and variance. */
export class GroupNormalization extends ScaleShift {
  readonly #groups: number;

  constructor(options: GroupNormOptions = {}) {
    super(options, ["groups"]);
    const { groups = 32, axis = -1 } = options;
    this.#groups = groups === -1 ? -1 : checkInteger(this.attempt, "groups", groups, [1]);
    this.addScaleAndShift([checkAxis(this.attempt, axis)], undefined, options);
  }

  protected override accept(x: Input): Tensor {
    const input = super.accept(x);
    const [axis] = axesIn(input, this.axes) as [number];
    if (axis === 0) refuseInput(input, "and its channels cannot be on the axis of the batch");
    const channels = inputSize(axis)(input, {});
    if (channels % this.#groups !== 0)
      refuseInput(input, `and ${channels} channels do not divide among ${this.#groups} groups`);
    return input;
  }

  protected normalize(x: Tensor): Tensor {
    const [axis] = axesIn(x, this.axes) as [number];
    const sizes = dimsOf(x);
    const channels = sizes[axis] as number;
    const groups = this.#groups === -1 ? channels : this.#groups;
    const split = raw.Reshape(x, sizes.toSpliced(axis, 1, groups, channels / groups));
    const [mean, variance] = moments(split, otherAxes(split, [0, axis]), { keepdims: true });
    return this.scaleAndShift(raw.Reshape(split.sub(mean).mul(variance.add(this.epsilon).rsqrt()), sizes));
  }
}
