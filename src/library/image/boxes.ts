/** Boxes and patches. A box is `[top, left, bottom, right]`. */
import { raw } from "../../ops/raw.ts";
import { define, defineDirect } from "../define.ts";
import type { PaddingMode } from "../nn/window.ts";
import type { DType, Input, Results, Size, Sizes, Tensor } from "../types.ts";

/** Options of the non-max suppressions. */
export interface SuppressionOptions {
  /** A box is dropped if its intersection over union with a better one is above this. By default 0.5. */
  iouThreshold?: Input;
  /** A box is dropped unless it scores above this. */
  scoreThreshold?: Input;
}

const THRESHOLDS = ["iouThreshold", "scoreThreshold"];

/** The indices of the best boxes, best first, without those that overlap a better one. */
export const nonMaxSuppression: (
  boxes: Input,
  scores: Input,
  maxOutputSize: Size,
  options?: SuppressionOptions,
) => Tensor<"int32"> = defineDirect<typeof nonMaxSuppression>(
  "image.nonMaxSuppression",
  THRESHOLDS,
  (boxes, scores, most, { iouThreshold = 0.5, scoreThreshold = -Infinity } = {}) =>
    raw.NonMaxSuppressionV3(boxes, scores, most, iouThreshold, scoreThreshold),
);

/** `nonMaxSuppression`, and the scores. With `softNmsSigma`, an overlap lowers a box's score in place of dropping it. */
export const nonMaxSuppressionWithScores: <D extends DType = "float32">(
  boxes: Input<D>,
  scores: Input<D>,
  maxOutputSize: Size,
  options?: SuppressionOptions & { softNmsSigma?: Input },
) => Results<[indices: Tensor<"int32">, scores: Tensor<D>]> = define<typeof nonMaxSuppressionWithScores>(
  "image.nonMaxSuppressionWithScores",
  [...THRESHOLDS, "softNmsSigma"],
  (boxes, scores, most, { iouThreshold = 0.5, scoreThreshold = -Infinity, softNmsSigma = 0 } = {}) =>
    [...raw.NonMaxSuppressionV5(boxes, scores, most, iouThreshold, scoreThreshold, softNmsSigma)].slice(0, 2),
);

/**
 * Suppresses within each class of each image. The boxes are `[batch, boxes, classes or 1, 4]`, and the scores
 * `[batch, boxes, classes]`. The results are padded with zeros, and the last says how many are real.
 */
export const combinedNonMaxSuppression: (
  boxes: Input<"float32">,
  scores: Input<"float32">,
  maxOutputSizePerClass: Size,
  maxTotalSize: Size,
  options?: SuppressionOptions & { padPerClass?: boolean; clipBoxes?: boolean },
) => Results<
  [boxes: Tensor<"float32">, scores: Tensor<"float32">, classes: Tensor<"float32">, counts: Tensor<"int32">]
> = define<typeof combinedNonMaxSuppression>(
  "image.combinedNonMaxSuppression",
  [...THRESHOLDS, "padPerClass", "clipBoxes"],
  (
    boxes,
    scores,
    perClass,
    total,
    { iouThreshold = 0.5, scoreThreshold = -Infinity, padPerClass, clipBoxes } = {},
  ) => [
    ...raw.CombinedNonMaxSuppression(boxes, scores, perClass, total, iouThreshold, scoreThreshold, {
      pad_per_class: padPerClass,
      clip_boxes: clipBoxes,
    }),
  ],
);

/** Cuts each box, given in fractions of the image's size, from the image at its index, and scales it to `cropSize`. */
export const cropAndResize: (
  image: Input,
  boxes: Input<"float32">,
  boxIndices: Input<"int32">,
  cropSize: Sizes,
  options?: { method?: "bilinear" | "nearest"; extrapolationValue?: number },
) => Tensor<"float32"> = defineDirect<typeof cropAndResize>(
  "image.cropAndResize",
  ["method", "extrapolationValue"],
  (image, boxes, indices, size, { method, extrapolationValue } = {}) =>
    raw.CropAndResize(image, boxes, indices, size, { method, extrapolation_value: extrapolationValue }),
);

/** Outlines `[batch, boxes, 4]`, given in fractions of the image's size, taking the colours in turn. */
export const drawBoundingBoxes: <D extends DType = "float32">(
  images: Input<D>,
  boxes: Input<"float32">,
  colors: Input<"float32"> | null,
) => Tensor<D> = defineDirect("image.drawBoundingBoxes", [], (images, boxes, colors) =>
  colors === null ? raw.DrawBoundingBoxes(images, boxes) : raw.DrawBoundingBoxesV2(images, boxes, colors),
);

/** Each window of a batch, flattened into the channels. The three lists are each `[1, rows, columns, 1]`. */
export const extractPatches: <D extends DType = "float32">(
  images: Input<D>,
  sizes: readonly number[],
  strides: readonly number[],
  rates: readonly number[],
  padding: PaddingMode,
) => Tensor<D> = defineDirect("image.extractPatches", [], (images, ksizes, strides, rates, padding) =>
  raw.ExtractImagePatches(images, { ksizes, strides, rates, padding }),
);
