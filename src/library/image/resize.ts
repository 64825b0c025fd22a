/** Scaling images. */
import type { Int } from "../../graph/sizes.ts";
import { raw } from "../../ops/raw.ts";
import { define } from "../define.ts";
import { intsOf } from "../ints.ts";
import { integersOf, oneOf } from "../operands.ts";
import type { DType, Input, Size, Sizes, Tensor } from "../types.ts";
import { padded, targetOf, withExtent } from "./crop.ts";
import { asBatch, extentOf, imagesOf } from "./images.ts";

/** How the values between pixels are found. */
export type ResizeMethod =
  "bilinear" | "nearest" | "bicubic" | "area" | "lanczos3" | "lanczos5" | "gaussian" | "mitchellcubic";

/** Options of `resizeWithPad`. */
export interface ResampleOptions<M extends ResizeMethod = ResizeMethod> {
  /** By default "bilinear". */
  method?: M;
  /** Widens the filter when shrinking, so that every pixel counts. */
  antialias?: boolean;
}

/** Options of `resize`. */
export interface ResizeOptions<M extends ResizeMethod = ResizeMethod> extends ResampleOptions<M> {
  /** Gives the largest image of the same proportions that fits in `size`. */
  preserveAspectRatio?: boolean;
}

/** Only "nearest" keeps the dtype. */
export type Resized<D extends DType, M extends ResizeMethod> = Tensor<M extends "nearest" ? D : "float32">;

const CENTERED = { half_pixel_centers: true };

/** Each method's own op, and the kernel of ScaleAndTranslate, which alone can antialias. */
const METHODS: Record<ResizeMethod, { op?: (batch: Tensor, size: Int[]) => Tensor; kernel?: string }> = {
  bilinear: { op: (batch, size) => raw.ResizeBilinear(batch, size, CENTERED), kernel: "triangle" },
  nearest: { op: (batch, size) => raw.ResizeNearestNeighbor(batch, size, CENTERED) },
  bicubic: { op: (batch, size) => raw.ResizeBicubic(batch, size, CENTERED), kernel: "keyscubic" },
  area: { op: (batch, size) => raw.ResizeArea(batch, size) },
  lanczos3: { kernel: "lanczos3" },
  lanczos5: { kernel: "lanczos5" },
  gaussian: { kernel: "gaussian" },
  mitchellcubic: { kernel: "mitchellcubic" },
};

const METHOD_NAMES = Object.keys(METHODS) as ResizeMethod[];

const floats = (sizes: Int[]): Tensor => integersOf(sizes).cast("float32");
const wholes = (sizes: Tensor, least: number): Int[] => intsOf(sizes.cast("int32").maximum(least), "size", 2);

function resized(
  batch: Tensor,
  size: Int[],
  { method = "bilinear", antialias = false }: ResampleOptions,
): Tensor {
  const { op, kernel } = METHODS[oneOf("method", method, METHOD_NAMES)];
  if (op && !(antialias && kernel)) return withExtent(op(batch, size), batch, size);
  const scale = floats(size).div(floats(extentOf(batch)));
  return withExtent(
    raw.ScaleAndTranslate(batch, size, scale, [0, 0], { kernel_type: kernel, antialias }),
    batch,
    size,
  );
}

/**
 * Scales an image or a batch to `[height, width]`. The values keep their range: 0 to 255 stays so, as floats.
 *
 * @example
 * ```ts
 * tf.image.resize(tf.ones([480, 640, 3]), [224, 224], { antialias: true });
 * ```
 */
export const resize: <D extends DType = "float32", M extends ResizeMethod = "bilinear">(
  images: Input<D>,
  size: Sizes,
  options?: ResizeOptions<M>,
) => Resized<D, M> = define<typeof resize>(
  "image.resize",
  ["method", "preserveAspectRatio", "antialias"],
  (images, size, options = {}) =>
    asBatch(imagesOf(images), (batch) => {
      const target = intsOf(size, "size", 2, 1);
      if (!options.preserveAspectRatio) return resized(batch, target, options);
      const extent = floats(extentOf(batch));
      return resized(batch, wholes(extent.mul(floats(target).div(extent).min()).round(), 1), options);
    }),
);

/** Scales an image to fit a size without distortion, and centres it there on zeros. */
export const resizeWithPad: <D extends DType = "float32", M extends ResizeMethod = "bilinear">(
  image: Input<D>,
  targetHeight: Size,
  targetWidth: Size,
  options?: ResampleOptions<M>,
) => Resized<D, M> = define<typeof resizeWithPad>(
  "image.resizeWithPad",
  ["method", "antialias"],
  (image, height, width, options = {}) =>
    asBatch(imagesOf(image), (batch) => {
      const target = targetOf(height, width);
      const [extent, frame] = [floats(extentOf(batch)), floats(target)];
      const fitted = extent.div(extent.div(frame).max());
      return padded(resized(batch, wholes(fitted, 1), options), wholes(frame.sub(fitted).div(2), 0), target);
    }),
);
