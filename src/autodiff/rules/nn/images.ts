import { shapeOf } from "../../../graph/sizes.ts";
import { raw } from "../../../ops/raw.ts";
import { partialShapeOf, type Tensor } from "../../../tensor/tensor.ts";
import type { Rule, Rules } from "../../rule.ts";
import { castLike, zerosLike } from "../steps.ts";
import { without } from "./steps.ts";

const {
  CropAndResize,
  CropAndResizeGradBoxes,
  CropAndResizeGradImage,
  ImageProjectiveTransformV2,
  MatrixInverse,
} = raw;
const { PadV2, RealDiv, Reshape, ResizeBicubic, ResizeBicubicGrad, ResizeBilinear, ResizeBilinearGrad } = raw;
const {
  ResizeNearestNeighbor,
  ResizeNearestNeighborGrad,
  ScaleAndTranslate,
  ScaleAndTranslateGrad,
  Shape,
  Slice,
  SplitV,
} = raw;

/** The height and width of a batch of images. */
function sizeOf(images: Tensor): readonly number[] | Tensor {
  const size = partialShapeOf(images)?.slice(1, 3);
  return size && !size.includes(-1) ? size : Slice(Shape(images), [1], [2]);
}

/** A resize is linear, so the rule of its backprop op is the resize again. */
function resizingAgain(resize: typeof ResizeBilinear): Rule {
  return ({ inputs: [dy, x], grads: [g], attrs }) => [() => resize(g, sizeOf(dy), attrs), () => zerosLike(x)];
}

/** Inverts projective transforms, each the first eight entries of a 3 x 3 matrix whose last is 1. */
function invert(transforms: Tensor): Tensor {
  const matrices = Reshape(
    PadV2(
      Reshape(transforms, [-1, 8]),
      [
        [0, 0],
        [0, 1],
      ],
      1,
    ),
    [-1, 3, 3],
  );
  const [entries, last] = SplitV(Reshape(MatrixInverse(matrices), [-1, 9]), [8, 1], 1, { num_split: 2 });
  return RealDiv(entries, last);
}

/** As in Python, the gradient is warped back. That is exact only for a transform that keeps the pixel grid. */
const warpBack: Rule = ({ inputs: [x, transforms], grads: [g], attrs }) => [
  () => ImageProjectiveTransformV2(g, invert(transforms), sizeOf(x), attrs),
];

/** Resizes, crops and warps. */
export const images = (): Rules => ({
  ResizeNearestNeighbor: ({ inputs: [x], grads: [g], attrs }) => [
    ResizeNearestNeighborGrad(g, sizeOf(x), attrs),
  ],
  ResizeBilinear: ({ inputs: [x], grads: [g], attrs }) => [ResizeBilinearGrad(g, x, attrs)],
  // The backprop kernel has no half precision.
  ResizeBicubic: ({ inputs: [x], grads: [g], attrs }) => [
    castLike(ResizeBicubicGrad(g, x.dtype === "float64" ? x : castLike(x, g), without(attrs, "T")), x),
  ],
  ScaleAndTranslate: ({ inputs: [x, , scale, shift], grads: [g], attrs }) => [
    () => castLike(ScaleAndTranslateGrad(g, castLike(x, g), scale, shift, without(attrs, "T")), x),
  ],
  ResizeNearestNeighborGrad: ({ inputs: [dy], grads: [g], attrs }) => [
    ResizeNearestNeighbor(g, sizeOf(dy), attrs),
  ],
  ResizeBilinearGrad: resizingAgain(ResizeBilinear),
  ResizeBicubicGrad: resizingAgain(ResizeBicubic),
  ScaleAndTranslateGrad: ({ inputs: [dy, x, scale, shift], grads: [g], attrs }) => [
    () => ScaleAndTranslate(g, sizeOf(dy), scale, shift, attrs),
    () => zerosLike(x),
  ],

  CropAndResize: ({ inputs: [x, boxes, sources], grads: [g], attrs: { T, method } }) => [
    () => CropAndResizeGradImage(g, boxes, sources, shapeOf(x), { T, method }),
    () => CropAndResizeGradBoxes(g, x, boxes, sources),
  ],
  CropAndResizeGradImage: ({ inputs: [dy, boxes, sources], grads: [g], attrs }) => [
    () => CropAndResize(g, boxes, sources, sizeOf(dy), attrs),
    () => (attrs.method === "nearest" ? zerosLike(boxes) : CropAndResizeGradBoxes(dy, g, boxes, sources)),
  ],
  ImageProjectiveTransformV2: warpBack,
  ImageProjectiveTransformV3: warpBack,

  SampleDistortedBoundingBox: null,
  SampleDistortedBoundingBoxV2: null,
  StatelessSampleDistortedBoundingBox: null,
});
