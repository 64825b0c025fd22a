/** What the layers that change images at random share. */
import { cannot } from "../../../ffi/error.ts";
import { show } from "../../../meta/show.ts";
import { inDType, widened } from "../../library/nn/precision.ts";
import { raw } from "../../ops/raw.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import type { Variable } from "../../variable/variable.ts";
import { nextSeed, randomState } from "../base/seeds.ts";
import type { LayerInputs } from "../base/types.ts";
import type { NoiseOptions } from "../core/dropout.ts";
import type { GridOptions } from "../spatial/grid.ts";
import { ImageLayer } from "./image_layer.ts";

/** The options of every image augmentation. */
export interface AugmentOptions extends GridOptions, NoiseOptions {}

/** The range of a random change: `[least, most]`, or one number for as much either way. */
export type Factor = number | readonly [number, number];

export type Range = readonly [least: number, most: number];

export function checkFactor(
  attempt: string,
  name: string,
  factor: unknown,
  [least, most]: Range = [-1, 1],
): Range {
  const ends = Array.isArray(factor) ? factor : [factor];
  const fit = ends.every((end) => typeof end === "number" && end >= least && end <= most);
  if (!fit || (Array.isArray(factor) && ends.length !== 2))
    throw cannot(
      attempt,
      `${name} must be a number or a pair, from ${least} to ${most}, not ${show(factor)}`,
    );
  const [a, b = Math.max(-a, least)] = ends;
  return [Math.min(a, b), Math.max(a, b)];
}

/** In training it changes each image by a draw of its own. Otherwise it gives images back as floats. */
export abstract class Augmentation extends ImageLayer {
  /** A key and the count of draws. They fix the next draw, so a checkpoint resumes the series. */
  readonly state: Variable<"int64">;

  constructor(options: AugmentOptions, known: readonly string[]) {
    super(options, ["seed", ...known]);
    this.state = randomState(this.attempt, options.seed);
  }

  /** Its input has 32 bits or more. */
  protected abstract augment(images: Tensor): Tensor;

  protected transform(x: Tensor, { training }: LayerInputs): Tensor {
    return training ? inDType(this.augment(widened(x)), x.dtype) : raw.Identity(x);
  }

  /** A float32 vector with a number from the range for each image. */
  protected draw(images: Tensor, [least, most]: Range): Tensor {
    return raw
      .StatelessRandomUniform([images.dim(0)], nextSeed(this.state))
      .mul(most - least)
      .add(least);
  }

  /** As `draw`, in a shape and a dtype that broadcast against the images. */
  protected drawBeside(images: Tensor, range: Range): Tensor {
    return inDType(this.draw(images, range), images.dtype).reshape([-1, 1, 1, 1]);
  }
}
