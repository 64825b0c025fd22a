/** Edges in an image, and the likeness of two. */
import { showShape } from "../../../meta/show.ts";
import { dimsOf } from "../../graph/sizes.ts";
import { raw } from "../../ops/raw.ts";
import { compatibleShapes } from "../../tensor/convert.ts";
import { partialShapeOf } from "../../tensor/tensor.ts";
import { define, refuse } from "../define.ts";
import { intOf, isKnownTo } from "../ints.ts";
import { inDType } from "../nn/precision.ts";
import { isFloat, tensorOf, tensorsOf } from "../operands.ts";
import type { DType, Input, Results, Tensor, Unary } from "../types.ts";
import { converted } from "./dtype.ts";
import { asBatch, extentOf, imagesOf } from "./images.ts";

const EACH_IMAGE = [-3, -2, -1];

const stepsDown = (x: Tensor): Tensor => x.slice("..., 1:, :, :").sub(x.slice("..., :-1, :, :"));
const stepsAcross = (x: Tensor): Tensor => x.slice("..., 1:, :").sub(x.slice("..., :-1, :"));

/** Applies filters `[height, width, 1, count]` to every channel, where they fit. */
const filtered = (batch: Tensor, filters: Tensor): Tensor =>
  raw.DepthwiseConv2dNative(batch, raw.Tile(filters, [1, 1, batch.dim(3), 1]), {
    strides: [1, 1, 1, 1],
    padding: "VALID",
  });

/** The change from each pixel to the next one down, and to the next one across. The last are zero. */
export const imageGradients: <D extends DType = "float32">(
  image: Input<D>,
) => Results<[dy: Tensor<D>, dx: Tensor<D>]> = define("image.imageGradients", (image) => {
  const x = imagesOf(image);
  return [
    asBatch(x, (batch) =>
      raw.Pad(stepsDown(batch), [
        [0, 0],
        [0, 1],
        [0, 0],
        [0, 0],
      ]),
    ),
    asBatch(x, (batch) =>
      raw.Pad(stepsAcross(batch), [
        [0, 0],
        [0, 0],
        [0, 1],
        [0, 0],
      ]),
    ),
  ];
});

/** For each image, the sum of the absolute differences between neighbours: a measure of its noise. */
export const totalVariation: Unary = define("image.totalVariation", (images) => {
  const x = imagesOf(images);
  return stepsDown(x).abs().sum(EACH_IMAGE).add(stepsAcross(x).abs().sum(EACH_IMAGE));
});

/** The Sobel filters of each channel, along a new last axis: the slope down, and the slope across. */
export const sobelEdges: Unary = define("image.sobelEdges", (image) =>
  asBatch(imagesOf(image), (batch) => {
    if (!isFloat(batch.dtype)) refuse(`the image must hold floats, not ${batch.dtype}`);
    const [smooth, slope] = [
      [1, 2, 1],
      [-1, 0, 1],
    ];
    const filters = smooth.map((_, y) =>
      smooth.map((_, x) => [[slope[y]! * smooth[x]!, smooth[y]! * slope[x]!]]),
    );
    const framed = raw.MirrorPad(
      batch,
      [
        [0, 0],
        [1, 1],
        [1, 1],
        [0, 0],
      ],
      { mode: "REFLECT" },
    );
    return raw.Reshape(filtered(framed, tensorOf(filters, batch.dtype)), [...dimsOf(batch), 2]);
  }),
);

/** Two images and the value of white, as float32 on one scale. */
function comparable(first: unknown, second: unknown, maxVal: unknown): [Tensor, Tensor, Tensor] {
  const [a, b] = tensorsOf([first, second]).map(imagesOf) as [Tensor, Tensor];
  if (!compatibleShapes(partialShapeOf(a)?.slice(-3) ?? null, partialShapeOf(b)?.slice(-3) ?? null))
    refuse(`the images differ in size: ${showShape(a.shape)} and ${showShape(b.shape)}`);
  const white = inDType(tensorOf(maxVal), a.dtype);
  return [converted(a, "float32"), converted(b, "float32"), converted(white, "float32")];
}

/** The peak signal-to-noise ratio of each pair of images, in decibels. `maxVal` is the value of white. */
export const psnr: (a: Input, b: Input, maxVal: Input) => Tensor<"float32"> = define(
  "image.psnr",
  (first, second, maxVal) => {
    const [a, b, white] = comparable(first, second, maxVal);
    const noise = raw.SquaredDifference(a, b).mean(EACH_IMAGE);
    return white
      .square()
      .log()
      .sub(noise.log())
      .mul(10 / Math.LN10);
  },
);

/** Options of `ssim`. The defaults are those of Wang, Bovik, Sheikh and Simoncelli (2004). */
export interface SsimOptions {
  /** The width of the Gaussian window. By default 11. */
  filterSize?: number;
  /** Its standard deviation. By default 1.5. */
  filterSigma?: number;
  /** Steadies the comparison of means. By default 0.01. */
  k1?: number;
  /** Steadies the comparison of variances. By default 0.03. */
  k2?: number;
  /** Gives the similarity at each place of the window, in place of their mean. */
  returnIndexMap?: boolean;
}

/** The structural similarity of each pair of images: 1 where they are equal. `maxVal` is the value of white. */
export const ssim: (img1: Input, img2: Input, maxVal: Input, options?: SsimOptions) => Tensor<"float32"> =
  define<typeof ssim>(
    "image.ssim",
    ["filterSize", "filterSigma", "k1", "k2", "returnIndexMap"],
    (
      img1,
      img2,
      maxVal,
      { filterSize = 11, filterSigma = 1.5, k1 = 0.01, k2 = 0.03, returnIndexMap } = {},
    ) => {
      const [a, b, white] = comparable(img1, img2, maxVal);
      const size = intOf(filterSize, "filterSize", 1);
      if (extentOf(a).some((side) => isKnownTo(side, (known) => known < filterSize)))
        refuse(`images of shape ${showShape(a.shape)} are smaller than the filterSize, ${filterSize}`);
      const places = raw.Range(0, size, 1, { Tidx: "int32" }).cast("float32");
      const bell = places.sub(places.mean()).div(filterSigma).square().mul(-0.5).softmax();
      const local = (x: Tensor) =>
        asBatch(x, (batch) =>
          filtered(filtered(batch, bell.reshape([-1, 1, 1, 1])), bell.reshape([1, -1, 1, 1])),
        );
      const likeness = (cross: Tensor, squares: Tensor, k: number) => {
        const steadier = white.mul(k).square();
        return cross.mul(2).add(steadier).div(squares.add(steadier));
      };
      const [meanA, meanB] = [local(a), local(b)];
      const [cross, squares] = [meanA.mul(meanB), meanA.square().add(meanB.square())];
      const structure = likeness(
        local(a.mul(b)).sub(cross),
        local(a.square().add(b.square())).sub(squares),
        k2,
      );
      return likeness(cross, squares, k1)
        .mul(structure)
        .mean(returnIndexMap ? -1 : EACH_IMAGE);
    },
  );
