/** Colour spaces, and adjustments of colour. Integer images are scaled to floats and back. */
import { show } from "../../../meta/show.ts";
import { join, larger, minus, part, product, rankOf, shapeOf, vector } from "../../graph/sizes.ts";
import { raw } from "../../ops/raw.ts";
import { define, defineDirect, refuse } from "../define.ts";
import { moments } from "../nn/normalization.ts";
import { inDType } from "../nn/precision.ts";
import { integersOf, isFloat, tensorOf } from "../operands.ts";
import type { DType, Input, Tensor, Unary } from "../types.ts";
import { asFloats, converted } from "./dtype.ts";
import { checkChannels, imagesOf } from "./images.ts";

// Each has a row for each channel that goes in, and a column for each that comes out. They follow BT.601.
const RGB_TO_GREY = [[0.2989], [0.587], [0.114]];
const RGB_TO_YUV = [
  [0.299, -0.14714119, 0.61497538],
  [0.587, -0.28886916, -0.51496512],
  [0.114, 0.43601035, -0.10001026],
];
const YUV_TO_RGB = [
  [1, 1, 1],
  [0, -0.394642334, 2.03206185],
  [1.13988303, -0.58062185, 0],
];

function mixed(x: Tensor, matrix: number[][]): Tensor {
  if (!isFloat(x.dtype)) refuse(`the image must hold floats, not ${x.dtype}. Use tf.image.convertImageDtype`);
  const pixels = raw.MatMul(raw.Reshape(checkChannels(x, 3), [-1, x.dim(-1)]), matrix);
  return raw.Reshape(pixels, join(part(shapeOf(x), 0, minus(rankOf(x), 1)), [matrix[0]!.length]));
}

/** Hue, saturation and value, from red, green and blue. All run from 0 to 1. */
export const rgbToHsv: Unary = defineDirect("image.rgbToHsv", [], (images) => raw.RGBToHSV(images));
/** Red, green and blue, from hue, saturation and value. All run from 0 to 1. */
export const hsvToRgb: Unary = defineDirect("image.hsvToRgb", [], (images) => raw.HSVToRGB(images));
/** Luma and two colour differences, from red, green and blue that run from 0 to 1. */
export const rgbToYuv: Unary = define("image.rgbToYuv", (images) => mixed(tensorOf(images), RGB_TO_YUV));
/** Undoes `rgbToYuv`. */
export const yuvToRgb: Unary = define("image.yuvToRgb", (images) => mixed(tensorOf(images), YUV_TO_RGB));

/** One channel of luma, from red, green and blue. */
export const rgbToGrayscale: Unary = define("image.rgbToGrayscale", (images) => {
  const x = tensorOf(images);
  return converted(mixed(converted(x, "float32"), RGB_TO_GREY), x.dtype);
});

/** Three equal channels, from one. */
export const grayscaleToRgb: Unary = define("image.grayscaleToRgb", (images) => {
  const x = checkChannels(tensorOf(images), 1);
  return x.concat([x, x], -1);
});

export type Adjust = <D extends DType = "float32">(image: Input<D>, amount: Input) => Tensor<D>;

const amountIn = (dtype: DType, amount: unknown): Tensor => inDType(tensorOf(amount), dtype);

/** Adds `delta`, on a scale where white is 1. */
export const adjustBrightness: Adjust = define("image.adjustBrightness", (image, delta) =>
  asFloats(tensorOf(image), (x) => x.add(amountIn(x.dtype, delta))),
);

/** Multiplies each value's distance from its channel's mean by a factor. */
export const adjustContrast: Adjust = define("image.adjustContrast", (images, factor) =>
  asFloats(imagesOf(images), (x) => inFloat32(raw.AdjustContrastv2, x, factor)),
);

/** Turns the hue of an RGB image by `delta`, from -1 to 1 whole turns. */
export const adjustHue: Adjust = define("image.adjustHue", (image, delta) => {
  if (typeof delta === "number" && !(Math.abs(delta) <= 1))
    refuse(`delta must be from -1 to 1, not ${delta}`);
  return asFloats(imagesOf(image), (x) => inFloat32(raw.AdjustHue, x, delta));
});

/** Multiplies the saturation of an RGB image by a factor. */
export const adjustSaturation: Adjust = define("image.adjustSaturation", (image, factor) =>
  asFloats(imagesOf(image), (x) => inFloat32(raw.AdjustSaturation, x, factor)),
);

/** The CPU has these kernels for float32 only. */
const inFloat32 = (op: typeof raw.AdjustHue, x: Tensor, amount: unknown): Tensor =>
  op(inDType(x, "float32"), amountIn("float32", amount));

/** `gain * image ** gamma`, on a scale where white is 1. Both are 1 by default. */
export const adjustGamma: <D extends DType = "float32">(
  image: Input<D>,
  options?: { gamma?: Input; gain?: Input },
) => Tensor<D> = define<typeof adjustGamma>(
  "image.adjustGamma",
  ["gamma", "gain"],
  (image, { gamma = 1, gain = 1 } = {}) => {
    if (typeof gamma === "number" && !(gamma >= 0)) refuse(`gamma must be at least 0, not ${show(gamma)}`);
    return asFloats(tensorOf(image), (x) => x.pow(amountIn(x.dtype, gamma)).mul(amountIn(x.dtype, gain)));
  },
);

/** Shifts and scales each image to a mean of 0 and a variance of 1. A flat image becomes zeros. */
export const perImageStandardization: (image: Input) => Tensor<"float32"> = define(
  "image.perImageStandardization",
  (image) => {
    const x = inDType(imagesOf(image), "float32");
    const [mean, variance] = moments(x, [-3, -2, -1], { keepdims: true });
    const count = integersOf(larger(product(vector(x.dim(-3), x.dim(-2), x.dim(-1))), 1)).cast("float32");
    return x.sub(mean).mul(variance.maximum(raw.Reciprocal(count)).rsqrt());
  },
);
