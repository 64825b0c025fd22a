/** Augmentations that resample images through an affine map. */
import { checkChoice } from "../../base/options.ts";
import { checkNumber } from "../../base/ranges.ts";
import { withExtent } from "../../library/image/crop.ts";
import { raw } from "../../ops/raw.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { Augmentation, type AugmentOptions, checkFactor, type Factor, type Range } from "./augmentation.ts";

/** The options of a new RandomRotation, RandomZoom, RandomTranslation or RandomShear. */
export interface WarpOptions extends AugmentOptions {
  /** What lies beyond the edges. By default, "reflect". */
  fillMode?: "reflect" | "wrap" | "nearest" | "constant";
  /** For the mode "constant". By default, 0. */
  fillValue?: number;
  /** By default, "bilinear". */
  interpolation?: "bilinear" | "nearest";
}

/** An output pixel at `p` from the middle is read at `matrix · p - shift`. Each number is one for each image. */
interface Affine {
  /** [xx, xy, yx, yy] */
  matrix?: (Tensor | number)[];
  /** [right, down], as shares of the width and the height. */
  shift?: Tensor[];
}

abstract class Warp extends Augmentation {
  readonly #attrs: { interpolation: string; fill_mode: string };
  readonly #fillValue: number;

  constructor(options: WarpOptions, known: readonly string[] = []) {
    super(options, ["fillMode", "fillValue", "interpolation", ...known]);
    const { attempt } = this;
    const { fillMode = "reflect", interpolation = "bilinear", fillValue = 0 } = options;
    this.#attrs = {
      interpolation: checkChoice(attempt, "interpolation", interpolation, [
        "bilinear",
        "nearest",
      ]).toUpperCase(),
      fill_mode: checkChoice(attempt, "fillMode", fillMode, [
        "reflect",
        "wrap",
        "nearest",
        "constant",
      ]).toUpperCase(),
    };
    this.#fillValue = checkNumber(attempt, "fillValue", fillValue, "that is finite");
  }

  protected abstract drawMap(images: Tensor): Affine;

  protected augment(images: Tensor): Tensor {
    const { matrix = [1, 0, 0, 1], shift } = this.drawMap(images);
    const extent = [images.dim(1), images.dim(2)];
    const sizes = extent.toReversed().map((size) => raw.Cast(size, { DstT: "float32" }));
    const middle = sizes.map((size) => size.sub(1).mul(0.5));
    const zeros = raw.Fill([images.dim(0)], 0, { T: "float32" });
    const rows = [0, 1].flatMap((row) => {
      const [a, b] = matrix.slice(2 * row, 2 * row + 2).map((entry) => zeros.add(entry)) as [Tensor, Tensor];
      const offset = middle[row]!.sub(a.mul(middle[0]!)).sub(b.mul(middle[1]!));
      return [a, b, shift ? offset.sub(shift[row]!.mul(sizes[row]!)) : offset];
    });
    const transforms = raw.Pack([...rows, zeros, zeros], { axis: 1 });
    const warped = raw.ImageProjectiveTransformV3(images, transforms, extent, this.#fillValue, this.#attrs);
    return withExtent(warped, images, extent);
  }
}

/** In training, turns each image anticlockwise by a share of a full turn. */
export class RandomRotation extends Warp {
  readonly #turns: Range;

  constructor(factor: Factor, options: WarpOptions = {}) {
    super(options);
    this.#turns = checkFactor(this.attempt, "factor", factor, [
      -Number.MAX_SAFE_INTEGER,
      Number.MAX_SAFE_INTEGER,
    ]);
  }

  protected drawMap(images: Tensor): Affine {
    const angle = this.draw(images, this.#turns).mul(2 * Math.PI);
    const [cos, sin] = [angle.cos(), angle.sin()];
    return { matrix: [cos, sin.neg(), sin, cos] };
  }
}

/** In training, zooms each image out by a share of its size, or in where that is negative. */
export class RandomZoom extends Warp {
  readonly #height: Range;
  readonly #width: Range | undefined;

  /** Without a `widthFactor`, images keep their proportions. */
  constructor(heightFactor: Factor, options: WarpOptions & { widthFactor?: Factor | null } = {}) {
    super(options, ["widthFactor"]);
    const { widthFactor } = options;
    this.#height = checkFactor(this.attempt, "heightFactor", heightFactor);
    this.#width = widthFactor == null ? undefined : checkFactor(this.attempt, "widthFactor", widthFactor);
  }

  protected drawMap(images: Tensor): Affine {
    const height = this.draw(images, this.#height).add(1);
    return { matrix: [this.#width ? this.draw(images, this.#width).add(1) : height, 0, 0, height] };
  }
}

/** In training, moves each image down and to the right, by shares of its height and its width. */
export class RandomTranslation extends Warp {
  readonly #ranges: Range[];

  constructor(heightFactor: Factor, widthFactor: Factor, options: WarpOptions = {}) {
    super(options);
    const { attempt } = this;
    this.#ranges = [
      checkFactor(attempt, "widthFactor", widthFactor),
      checkFactor(attempt, "heightFactor", heightFactor),
    ];
  }

  protected drawMap(images: Tensor): Affine {
    return { shift: this.#ranges.map((range) => this.draw(images, range)) };
  }
}

/** In training, slants each image about its middle, either way, by slopes from `xFactor` and `yFactor`. */
export class RandomShear extends Warp {
  readonly #ranges: Range[];

  /** By default both are 0. */
  constructor(options: WarpOptions & { xFactor?: Factor; yFactor?: Factor } = {}) {
    super(options, ["xFactor", "yFactor"]);
    this.#ranges = (["xFactor", "yFactor"] as const).map((name) =>
      checkFactor(this.attempt, name, options[name] ?? 0, [0, 1]),
    );
  }

  protected drawMap(images: Tensor): Affine {
    const way = this.draw(images, [-1, 1]).sign();
    return { matrix: [1, ...this.#ranges.map((range) => this.draw(images, range).mul(way)), 1] };
  }
}
