/** Ops that copy windows out of images and volumes. */

import { join, part, plus, product, shapeOf, sizeAlong, sizeOf, vector } from "../../../graph/sizes.ts";
import { raw } from "../../../ops/raw.ts";
import type { Rule, Rules } from "../../rule.ts";
import { reshapeLike } from "../steps.ts";

const { ExtractImagePatches, ExtractVolumePatches, Range, Reshape, Sub, Transpose, UnsortedSegmentSum } = raw;

/** Running the op on an image of pixel numbers shows where each element of the patches came from. */
const unpatch =
  (extract: typeof ExtractImagePatches, dimensions: number): Rule =>
  ({ inputs: [x], grads: [g], attrs }) => {
    const extent = part(shapeOf(x), 1, dimensions + 1);
    const pixels = product(extent);
    // Padding reads as 0, so pixels count from 1. It then becomes -1, which a segment sum drops.
    const numbers = Reshape(Range(1, plus(pixels, 1), 1, { Tidx: "int32" }), join(join([1], extent), [1]));
    const sources = Sub(Reshape(extract(numbers, { ...attrs, T: "int32" }), [-1]), 1);
    const copies = Reshape(g, vector(sizeAlong(x, 0), sizeOf(sources), sizeAlong(x, dimensions + 1)));
    const sums = UnsortedSegmentSum(Transpose(copies, [1, 0, 2]), sources, pixels);
    return [reshapeLike(Transpose(sums, [1, 0, 2]), x)];
  };

export const patches = (): Rules => ({
  ExtractImagePatches: unpatch(ExtractImagePatches, 2),
  ExtractVolumePatches: unpatch(ExtractVolumePatches, 3),
});
