/** Augmentations that change the values of pixels, and keep them in their range. */
import { cannot } from "../../../ffi/error.ts";
import { show } from "../../../meta/show.ts";
import { hsvToRgb, rgbToHsv } from "../../library/image/color.ts";
import { raw } from "../../ops/raw.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { Augmentation, type AugmentOptions, checkFactor, type Factor, type Range } from "./augmentation.ts";

/** The options of a new RandomBrightness, RandomContrast, RandomHue or RandomSaturation. */
export interface ToneOptions extends AugmentOptions {
  /** The values of black and of white. By default, [0, 255]. */
  valueRange?: readonly [number, number];
}

abstract class Tone extends Augmentation {
  readonly #factor: Range;
  readonly #values: Range;

  constructor(factor: Factor, options: ToneOptions = {}) {
    super(options, ["valueRange"]);
    const { valueRange = [0, 255] } = options;
    const isRange = Array.isArray(valueRange) && valueRange.length === 2 && valueRange.every(Number.isFinite);
    if (!isRange || valueRange[0] >= valueRange[1])
      throw cannot(this.attempt, `valueRange must be such as [0, 255], not ${show(valueRange)}`);
    this.#values = [valueRange[0], valueRange[1]];
    this.#factor = this.rangeOf(factor);
  }

  /** What each image's amount is drawn from. */
  protected rangeOf(factor: Factor): Range {
    return checkFactor(this.attempt, "factor", factor, [0, 1]);
  }

  /** Changes images whose values are from 0 to 1. */
  protected abstract adjust(images: Tensor, amount: Tensor): Tensor;

  protected augment(images: Tensor): Tensor {
    const [black, white] = this.#values;
    const adjusted = this.adjust(images.sub(black).div(white - black), this.drawBeside(images, this.#factor));
    return adjusted
      .maximum(0)
      .minimum(1)
      .mul(white - black)
      .add(black);
  }
}

/** In training, adds a share of the range of values to each image: -1 makes it black, and 1 white. */
export class RandomBrightness extends Tone {
  protected override rangeOf(factor: Factor): Range {
    return checkFactor(this.attempt, "factor", factor);
  }

  protected adjust(images: Tensor, amount: Tensor): Tensor {
    return images.add(amount);
  }
}

/** In training, spreads each channel about its mean, by from `1 - factor` to `1 + factor`. A pair is [down, up]. */
export class RandomContrast extends Tone {
  protected override rangeOf(factor: Factor): Range {
    super.rangeOf(factor);
    const [down, up] = typeof factor === "number" ? [factor, factor] : factor;
    return [1 - down, 1 + up];
  }

  protected adjust(images: Tensor, amount: Tensor): Tensor {
    const mean = images.mean([1, 2], { keepDims: true });
    return images.sub(mean).mul(amount).add(mean);
  }
}

/** Changes the hue, at 0, or the saturation, at 1, of RGB images. */
function inHsv(images: Tensor, channel: number, change: (values: Tensor) => Tensor): Tensor {
  const parts = [...raw.Split(3, rgbToHsv(images as Tensor<"float32">), { num_split: 3 })];
  return hsvToRgb(raw.ConcatV2(parts.with(channel, change(parts[channel]!)), 3) as Tensor<"float32">);
}

/** In training, turns the hue of each RGB image either way: a factor of 1 reaches the opposite colour. */
export class RandomHue extends Tone {
  protected adjust(images: Tensor, amount: Tensor): Tensor {
    const turn = amount.mul(this.drawBeside(images, [-1, 1]).sign()).mul(0.5);
    return inHsv(images, 0, (hue) => raw.FloorMod(hue.add(turn), 1));
  }
}

/** In training, changes the saturation of each RGB image: 0 makes it grey, 0.5 keeps it, and 1 saturates it. */
export class RandomSaturation extends Tone {
  protected adjust(images: Tensor, amount: Tensor): Tensor {
    const gain = amount.div(amount.neg().add(1).maximum(1e-7));
    return inHsv(images, 1, (saturation) => saturation.mul(gain).minimum(1));
  }
}
