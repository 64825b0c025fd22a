/** Cutting images down, and adding borders of zeros. */
import { show } from "../../../meta/show.ts";
import { type Int, minus, over, plus, smaller, times } from "../../graph/sizes.ts";
import { raw } from "../../ops/raw.ts";
import { isEager } from "../../tensor/tensor.ts";
import { withShape } from "../composite/sparse_tensor.ts";
import { define, refuse } from "../define.ts";
import { intOf, intsOf, isKnownTo } from "../ints.ts";
import { integersOf, tensorOf } from "../operands.ts";
import type { DType, Input, Size, Tensor } from "../types.ts";
import { asBatch, extentOf, imagesOf } from "./images.ts";

const SIDES = ["height", "width"];

/** The margin that is left beyond a box in a frame, along each axis. */
function marginsBeyond(frame: Int[], offset: Int[], box: Int[]): Int[] {
  return frame.map((size, i) => {
    const margin = minus(size, plus(offset[i]!, box[i]!));
    if (isKnownTo(margin, (left) => left < 0))
      refuse(`a ${SIDES[i]} of ${box[i]} at offset ${offset[i]} does not fit in ${size}`);
    return margin;
  });
}

/** Tells the graph the height and width of a batch, which it cannot infer from sums of unknown sizes. */
export function withExtent(batch: Tensor, from: Tensor, extent: Int[]): Tensor {
  if (isEager(batch)) return batch;
  const sizes = [from.dim(0), ...extent, from.dim(3)];
  return withShape(
    batch,
    sizes.map((size) => (typeof size === "number" ? size : -1)),
  );
}

function cropped(batch: Tensor, offset: Int[], size: Int[]): Tensor {
  marginsBeyond(extentOf(batch), offset, size);
  return withExtent(raw.Slice(batch, [0, ...offset, 0], [-1, ...size, -1]), batch, size);
}

export function padded(batch: Tensor, offset: Int[], size: Int[]): Tensor {
  const [below, right] = marginsBeyond(size, offset, extentOf(batch));
  return withExtent(
    raw.Pad(batch, [
      [0, 0],
      [offset[0], below],
      [offset[1], right],
      [0, 0],
    ]),
    batch,
    size,
  );
}

export const targetOf = (height: Size, width: Size): Int[] => [
  intOf(height, "targetHeight", 1),
  intOf(width, "targetWidth", 1),
];

type ToBox = <D extends DType = "float32">(
  image: Input<D>,
  offsetHeight: Size,
  offsetWidth: Size,
  targetHeight: Size,
  targetWidth: Size,
) => Tensor<D>;

const toBox = (name: string, how: typeof cropped): ToBox =>
  define(name, (image, top, left, height, width) =>
    asBatch(imagesOf(image), (batch) =>
      how(batch, [intOf(top, "offsetHeight", 0), intOf(left, "offsetWidth", 0)], targetOf(height, width)),
    ),
  );

/** The part of the target's size whose top left corner is at the offset. */
export const cropToBoundingBox: ToBox = toBox("image.cropToBoundingBox", cropped);
/** Zeros of the target's size, with the image's top left corner at the offset. */
export const padToBoundingBox: ToBox = toBox("image.padToBoundingBox", padded);

/** Reaches a size without scaling, by cutting or padding evenly on both sides. */
export const resizeWithCropOrPad: <D extends DType = "float32">(
  image: Input<D>,
  targetHeight: Size,
  targetWidth: Size,
) => Tensor<D> = define("image.resizeWithCropOrPad", (image, height, width) =>
  asBatch(imagesOf(image), (batch) => {
    const [extent, target] = [extentOf(batch), targetOf(height, width)];
    const kept = extent.map((size, i) => smaller(size, target[i]!));
    const centered = (frame: Int[]) => frame.map((size, i) => over(minus(size, kept[i]!), 2));
    return padded(cropped(batch, centered(extent), kept), centered(target), target);
  }),
);

/** The middle of an image: this fraction of its height and of its width. */
export const centralCrop: <D extends DType = "float32">(
  image: Input<D>,
  centralFraction: Input,
) => Tensor<D> = define("image.centralCrop", (image, fraction) => {
  if (typeof fraction === "number" && !(fraction > 0 && fraction <= 1))
    refuse(`centralFraction must be over 0 and at most 1, not ${show(fraction)}`);
  return asBatch(imagesOf(image), (batch) => {
    const extent = extentOf(batch);
    const kept = tensorOf(fraction, "float64");
    const sizes = integersOf(extent).cast(kept.dtype);
    const margins = sizes.sub(sizes.mul(kept)).div(2);
    const offset = intsOf(margins.cast("int32"), "the margins", 2, 0);
    return cropped(
      batch,
      offset,
      extent.map((size, i) => minus(size, times(offset[i]!, 2))),
    );
  });
});
