import { raw as ops } from "../../../../src/ops/raw.ts";
import { singles } from "../../../autodiff/nn_inputs.ts";
import { testByDifferences } from "../../../support/gradients.ts";

const image = singles([1, 3, 2, 2]);
const size = [4, 3];

testByDifferences({
  ResizeBilinear: {
    inputs: image,
    f: (x) => ops.Square(ops.ResizeBilinear(x, size, { half_pixel_centers: true })),
    order: 2,
  },
  ResizeBicubic: { inputs: image, f: (x) => ops.Square(ops.ResizeBicubic(x, size)), order: 2 },
  ResizeNearestNeighbor: {
    inputs: image,
    f: (x) => ops.Square(ops.ResizeNearestNeighbor(x, size)),
    order: 2,
  },
  ScaleAndTranslate: {
    inputs: image,
    f: (x) => ops.Square(ops.ScaleAndTranslate(x, size, [1.5, 1.2], [0.2, 0])),
    order: 2,
  },
  CropAndResize: {
    inputs: image,
    f: (x) => ops.Square(ops.CropAndResize(x, [[0.1, 0.2, 0.8, 0.9]], [0], [2, 2])),
    order: 2,
  },
  "ImageProjectiveTransformV3 by whole pixels": {
    inputs: image,
    f: (x) =>
      ops.ImageProjectiveTransformV3(x, [[1, 0, 0, 0, 1, 1, 0, 0]], [3, 2], 0, { interpolation: "BILINEAR" }),
  },
  RGBToHSV: {
    inputs: [
      [
        [0.9, 0.5, 0.2],
        [0.3, 0.8, 0.4],
        [0.5, 0.1, 0.7],
        [0.8, 0.2, 0.4],
      ],
    ],
    f: (x) => ops.RGBToHSV(x),
    order: 2,
  },
  HSVToRGB: {
    inputs: [[0.1, 0.25, 0.4, 0.6, 0.75, 0.9].map((hue) => [hue, 0.6, 0.8])],
    f: (x) => ops.HSVToRGB(x),
    order: 2,
  },
  AdjustContrastv2: { inputs: singles([1, 3, 2, 2], []), f: (x, factor) => ops.AdjustContrastv2(x, factor) },
});
