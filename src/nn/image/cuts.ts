/** Augmentations that move whole pixels. */
import { checkChoice } from "../../base/options.ts";
import { minus } from "../../graph/sizes.ts";
import { withExtent } from "../../library/image/crop.ts";
import { raw } from "../../ops/raw.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import type { LayerInputs } from "../base/types.ts";
import { Augmentation, type AugmentOptions } from "./augmentation.ts";
import { checkSize } from "./image_layer.ts";
import { cropOrEnlarge } from "./resizing.ts";

const FLIPPED_AXES = { horizontal: [2], vertical: [1], horizontal_and_vertical: [1, 2] };

/**
 * In training, mirrors each image with a probability of one half, in each direction that `mode` names.
 *
 * @example
 * ```ts
 * using flip = new tf.nn.RandomFlip({ mode: "horizontal" });
 * flip.forward(tf.ones([2, 8, 8, 3]), { training: true }).shape; // [2, 8, 8, 3]
 * ```
 */
export class RandomFlip extends Augmentation {
  readonly #axes: number[];

  /** By default, it flips in both directions. */
  constructor(
    options: AugmentOptions & { mode?: "horizontal" | "vertical" | "horizontal_and_vertical" } = {},
  ) {
    super(options, ["mode"]);
    const { mode = "horizontal_and_vertical" } = options;
    checkChoice(this.attempt, "mode", mode, Object.keys(FLIPPED_AXES));
    this.#axes = FLIPPED_AXES[mode];
  }

  protected augment(images: Tensor): Tensor {
    const flip = (x: Tensor, axis: number) =>
      raw.SelectV2(this.drawBeside(x, [0, 1]).less(0.5), raw.ReverseV2(x, [axis]), x);
    return this.#axes.reduce(flip, images);
  }
}

/** In training, a part of each image from a random place. Otherwise it is a CenterCrop. */
export class RandomCrop extends Augmentation {
  readonly #size: [number, number];

  constructor(height: number, width: number, options: AugmentOptions = {}) {
    super(options, []);
    this.#size = checkSize(this.attempt, height, width);
  }

  protected override transform(x: Tensor, { training }: LayerInputs): Tensor {
    return cropOrEnlarge(x, this.#size, training ? () => this.augment(x) : undefined);
  }

  protected augment(images: Tensor): Tensor {
    const cut = (x: Tensor, size: number, at: number) => {
      const spare = minus(x.dim(at + 1), size);
      const places = raw.Cast(spare, { DstT: "float32" }).add(1);
      const starts = raw.Minimum(this.draw(x, [0, 1]).mul(places).cast("int32"), spare);
      return raw.GatherV2(x, starts.expandDims(1).add(raw.Range(0, size, 1)), at + 1, { batch_dims: 1 });
    };
    return withExtent(this.#size.reduce(cut, images), images, this.#size);
  }
}
