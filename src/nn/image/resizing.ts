import { cannot } from "../../../ffi/error.ts";
import { checkChoice, checkFlag } from "../../base/options.ts";
import { checkNumber } from "../../base/ranges.ts";
import { cond } from "../../function/cond.ts";
import { type Int, larger, minus, over, smaller, times } from "../../graph/sizes.ts";
import { withExtent } from "../../library/image/crop.ts";
import { type ResampleOptions, type ResizeMethod, resize } from "../../library/image/resize.ts";
import { inDType } from "../../library/nn/precision.ts";
import { raw } from "../../ops/raw.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import type { GridOptions } from "../spatial/grid.ts";
import { INTERPOLATIONS } from "../spatial/upsampling.ts";
import { checkSize, ImageLayer } from "./image_layer.ts";

type Size = readonly [height: number, width: number];

/** The options of a new Resizing. */
export interface ResizingOptions extends GridOptions {
  /** By default, "bilinear". */
  interpolation?: ResizeMethod;
  /** Widens the filter when shrinking, so that every pixel counts. By default, false. */
  antialias?: boolean;
  /** Cuts the image to the new proportions first, and so does not stretch it. By default, false. */
  cropToAspectRatio?: boolean;
  /** Pads it to them with `fillValue`. By default, false. */
  padToAspectRatio?: boolean;
  fillMode?: "constant";
  /** By default, 0. */
  fillValue?: number;
}

/** The height that goes with the images' width in these proportions, and the width that goes with their height. */
const proportioned = (x: Tensor, [height, width]: Size): Int[] => [
  over(times(x.dim(2), height), width),
  over(times(x.dim(1), width), height),
];

function middle(x: Tensor, size: readonly Int[]): Tensor {
  const corner = size.map((each, at) => over(minus(x.dim(at + 1), each), 2));
  return withExtent(raw.Slice(x, [0, ...corner, 0], [-1, ...size, -1]), x, [...size]);
}

function croppedToFit(x: Tensor, size: Size): Tensor {
  return middle(
    x,
    proportioned(x, size).map((each, at) => larger(smaller(each, x.dim(at + 1)), 1)),
  );
}

function paddedToFit(x: Tensor, size: Size, value: number): Tensor {
  const margins = proportioned(x, size).map((each, at) => over(larger(minus(each, x.dim(at + 1)), 0), 2));
  return raw.PadV2(x, [[0, 0], ...margins.map((margin) => [margin, margin]), [0, 0]], value);
}

const resized = (x: Tensor, size: Size, options: ResampleOptions = {}): Tensor =>
  inDType(resize(x, size, options), x.dtype);

/** What `crop` gives for images that are large enough. Others are cut to the proportions of `size` and enlarged. */
export function cropOrEnlarge(x: Tensor, size: Size, crop: () => Tensor = () => middle(x, size)): Tensor {
  const enlarge = () => resized(croppedToFit(x, size), size);
  const spare = smaller(minus(x.dim(1), size[0]), minus(x.dim(2), size[1]));
  if (typeof spare === "number") return spare >= 0 ? crop() : enlarge();
  return withExtent(cond(spare.greaterEqual(0), crop, enlarge), x, [...size]);
}

/** Scales images to a height and a width. */
export class Resizing extends ImageLayer {
  readonly #size: Size;
  readonly #resampling: ResampleOptions;
  readonly #fit: (x: Tensor) => Tensor;

  constructor(height: number, width: number, options: ResizingOptions = {}) {
    super(options, [
      "interpolation",
      "antialias",
      "cropToAspectRatio",
      "padToAspectRatio",
      "fillMode",
      "fillValue",
    ]);
    const { attempt } = this;
    const size = checkSize(attempt, height, width);
    const crops = checkFlag(attempt, "cropToAspectRatio", options.cropToAspectRatio ?? false);
    const pads = checkFlag(attempt, "padToAspectRatio", options.padToAspectRatio ?? false);
    if (crops && pads) throw cannot(attempt, "it can crop or pad to the aspect ratio, but not both");
    checkChoice(attempt, "fillMode", options.fillMode ?? "constant", ["constant"]);
    const value = checkNumber(attempt, "fillValue", options.fillValue ?? 0, "that is finite");
    this.#size = size;
    this.#resampling = {
      method: checkChoice(attempt, "interpolation", options.interpolation ?? "bilinear", INTERPOLATIONS),
      antialias: checkFlag(attempt, "antialias", options.antialias ?? false),
    };
    this.#fit = (x) => (crops ? croppedToFit(x, size) : pads ? paddedToFit(x, size, value) : x);
  }

  protected transform(x: Tensor): Tensor {
    return resized(this.#fit(x), this.#size, this.#resampling);
  }
}

/** The middle of each image. One that is too small is cut to the same proportions and enlarged. */
export class CenterCrop extends ImageLayer {
  readonly #size: Size;

  constructor(height: number, width: number, options: GridOptions = {}) {
    super(options, []);
    this.#size = checkSize(this.attempt, height, width);
  }

  protected transform(x: Tensor): Tensor {
    return cropOrEnlarge(x, this.#size);
  }
}
