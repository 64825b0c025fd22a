/** Flips and quarter turns. */
import { raw } from "../../ops/raw.ts";
import { define } from "../define.ts";
import { intOf } from "../ints.ts";
import { integersOf } from "../operands.ts";
import type { DType, Input, Size, Tensor, Unary } from "../types.ts";
import { withExtent } from "./crop.ts";
import { asBatch, imagesOf } from "./images.ts";

export const ROWS = -3;
export const COLUMNS = -2;
const SWAPPED = [0, 2, 1, 3];

/** Swaps the rows and the columns if asked to, and then reverses some axes. */
export function oriented(image: Tensor, isSwapped: boolean, reversed: readonly number[]): Tensor {
  const x = isSwapped ? asBatch(image, (batch) => batch.transpose(SWAPPED)) : image;
  return reversed.length > 0 ? raw.ReverseV2(x, reversed) : x;
}

/** Mirrors an image, so that its left is on the right. */
export const flipLeftRight: Unary = define("image.flipLeftRight", (image) =>
  oriented(imagesOf(image), false, [COLUMNS]),
);
/** Mirrors an image, so that its top is at the bottom. */
export const flipUpDown: Unary = define("image.flipUpDown", (image) =>
  oriented(imagesOf(image), false, [ROWS]),
);
/** Swaps an image's rows and columns. */
export const transpose: Unary = define("image.transpose", (image) => oriented(imagesOf(image), true, []));

/** Turns an image anticlockwise by `k` quarters, by default one. */
export const rot90: <D extends DType = "float32">(image: Input<D>, options?: { k?: Size }) => Tensor<D> =
  define<typeof rot90>("image.rot90", ["k"], (image, { k = 1 } = {}) => {
    const turns = intOf(k, "k");
    if (typeof turns === "number")
      return oriented(
        imagesOf(image),
        turns % 2 !== 0,
        [[], [ROWS], [ROWS, COLUMNS], [COLUMNS]].at(turns % 4)!,
      );
    const order = raw.GatherV2(integersOf([[0, 1, 2, 3], SWAPPED]), turns.mod(2), 0);
    const isReversed = raw.GatherV2(
      integersOf([
        [0, 0, 0],
        [0, 1, 0],
        [0, 1, 1],
        [0, 0, 1],
      ]),
      turns.mod(4),
      0,
    );
    return asBatch(imagesOf(image), (batch) =>
      withExtent(
        raw.ReverseV2(raw.Transpose(batch, order), raw.Where(isReversed).flatten().cast("int32")),
        batch,
        [-1, -1],
      ),
    );
  });
