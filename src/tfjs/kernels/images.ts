import type * as js from "@tensorflow/tfjs-core";
import { cannot } from "../../../ffi/error.ts";
import { castTo } from "../../ops/cast.ts";
import { raw } from "../../ops/raw.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { float, type Kernels, numeric, onFloats, onNumbers } from "./kernel.ts";

const sampling = ({ alignCorners, halfPixelCenters }: js.ResizeBilinearAttrs) => ({
  align_corners: alignCorners,
  half_pixel_centers: halfPixelCenters,
});

function transform(image: Tensor, transforms: unknown, attrs: js.TransformAttrs): Tensor {
  const size = attrs.outputShape ?? image.shape.slice(1, 3);
  return raw.ImageProjectiveTransformV3(image, transforms, size, attrs.fillValue, {
    interpolation: attrs.interpolation.toUpperCase(),
    fill_mode: attrs.fillMode.toUpperCase(),
  });
}

function rotate(image: Tensor, { radians, fillValue, center }: js.RotateWithOffsetAttrs): Tensor {
  const [, height, width, channels] = image.shape as number[];
  const [across, down] = typeof center === "number" ? [center, center] : center;
  const [x, y, sin, cos] = [width! * across, height! * down, Math.sin(radians), Math.cos(radians)];
  const matrix = [[cos, -sin, x - x * cos + y * sin, sin, cos, y - x * sin - y * cos, 0, 0]];
  const turn = (image: Tensor, fillValue: number) =>
    transform(image, matrix, { interpolation: "nearest", fillMode: "constant", fillValue });
  if (typeof fillValue === "number") return turn(image, fillValue);
  const isInside = castTo(turn(raw.OnesLike(image), 0), "bool");
  return raw.SelectV2(isInside, turn(image, 0), [...fillValue, 255].slice(0, channels));
}

/** The part of a canvas that `draw` needs, as the npm packages for one have it. */
interface Canvas {
  width: number;
  height: number;
  getContext(
    type: string,
    attributes: unknown,
  ): {
    createImageData(width: number, height: number): { data: Uint8ClampedArray };
    putImageData(image: unknown, x: number, y: number): void;
  } | null;
}

type DrawOptions = js.DrawAttrs["options"];

function draw(image: Tensor, canvas: Canvas, { contextOptions, imageOptions }: DrawOptions = {}): void {
  const type = contextOptions?.contextType ?? "2d";
  const context = type === "2d" && canvas.getContext(type, contextOptions?.contextAttributes ?? {});
  if (!context) throw cannot("draw", `it needs a 2d context, and this canvas gives none as "${type}"`);
  const [height = 0, width = 0, channels = 1] = image.shape;
  const most = image.dtype === "float32" ? 1 : 255;
  const values = image.data() as Float32Array;
  const stray = values.find((value) => value < 0 || value > most);
  if (stray !== undefined)
    throw cannot("draw", `${image.dtype} runs from 0 to ${most}, but one value is ${stray}`);
  canvas.width = width;
  canvas.height = height;
  const picture = context.createImageData(width, height);
  const opacity = (imageOptions?.alpha ?? 1) * most;
  for (let i = 0; i < picture.data.length; i++) {
    const [pixel, channel] = [i >> 2, i & 3];
    const value = channel === 3 && channels < 4 ? opacity : values[pixel * channels + (channel % channels)]!;
    picture.data[i] = Math.round((value * 255) / most);
  }
  context.putImageData(picture, 0, 0);
}

export const IMAGES: Kernels = {
  ResizeBilinear: ({ images }, attrs: js.ResizeBilinearAttrs) =>
    raw.ResizeBilinear(numeric(images), attrs.size, sampling(attrs)),
  ResizeBilinearGrad: ({ images, dy }, attrs: js.ResizeBilinearAttrs) =>
    raw.ResizeBilinearGrad(dy, float(images), sampling(attrs)),
  ResizeNearestNeighbor: ({ images }, attrs: js.ResizeBilinearAttrs) =>
    onNumbers(images, (x) => raw.ResizeNearestNeighbor(x, attrs.size, sampling(attrs))),
  ResizeNearestNeighborGrad: ({ images, dy }, attrs: js.ResizeBilinearAttrs) =>
    raw.ResizeNearestNeighborGrad(dy, images.shape.slice(1, 3), sampling(attrs)),
  CropAndResize: (
    { image, boxes, boxInd },
    { cropSize, method, extrapolationValue }: js.CropAndResizeAttrs,
  ) =>
    raw.CropAndResize(numeric(image), boxes, boxInd, cropSize, {
      method,
      extrapolation_value: extrapolationValue,
    }),
  FlipLeftRight: ({ image }) => raw.ReverseV2(image, [2]),
  Transform: ({ image, transforms }, attrs: js.TransformAttrs) =>
    onFloats(image, (image) => transform(image, transforms, attrs)),
  RotateWithOffset: ({ image }, attrs: js.RotateWithOffsetAttrs) => onFloats(image, (x) => rotate(x, attrs)),
  Draw({ image }, { canvas, options }: { canvas: Canvas; options?: DrawOptions }) {
    draw(image, canvas, options);
    return [];
  },
};
