/** What the image functions share. An image is `[height, width, channels]`, alone or in a batch. */
import { showShape } from "../../../meta/show.ts";
import type { Int } from "../../graph/sizes.ts";
import { raw } from "../../ops/raw.ts";
import { partialShapeOf } from "../../tensor/tensor.ts";
import { refuse } from "../define.ts";
import { withOneBatchAxis } from "../nn/layout.ts";
import { borrowed, checkRank } from "../operands.ts";
import type { Tensor } from "../types.ts";

export function imagesOf(value: unknown): Tensor {
  const x = borrowed(value);
  checkRank(x, "an image, which is [height, width, channels],", 3, Infinity);
  return x;
}

export const extentOf = (x: Tensor): [height: Int, width: Int] => [x.dim(-3), x.dim(-2)];

/** Runs `f`, which takes exactly one batch axis. An unknown rank is that of one image, as a decoder gives. */
export function asBatch(x: Tensor, f: (batch: Tensor) => Tensor): Tensor {
  if (x.rank === 4) return f(x);
  return (x.rank ?? 3) === 3 ? f(withRank3(x).expandDims(0)).squeeze(0) : withOneBatchAxis(x, 3, f);
}

const withRank3 = (x: Tensor): Tensor =>
  x.rank === null ? raw.EnsureShape(x, { shape: [null, null, null] }) : x;

export function checkChannels(x: Tensor, count: number): Tensor {
  checkRank(x, "the image", 1, Infinity);
  if (![count, -1].includes(partialShapeOf(x)?.at(-1) ?? -1))
    refuse(`the last axis must have size ${count}, but the shape is ${showShape(x.shape)}`);
  return x;
}
