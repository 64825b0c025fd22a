/** Random changes that augment training images. Each has a stateless twin, whose result depends only on its seed. */
import { show, showShape } from "../../../meta/show.ts";
import { dimsOf, type Int, minus, plus } from "../../graph/sizes.ts";
import { raw } from "../../ops/raw.ts";
import { define, refuse } from "../define.ts";
import { intsOf, isKnownTo } from "../ints.ts";
import { knownRank, tensorOf } from "../operands.ts";
import { statelessUniform, uniform } from "../random/mod.ts";
import type { DType, Input, Sizes, Tensor } from "../types.ts";
import { type Adjust, adjustBrightness, adjustContrast, adjustHue, adjustSaturation } from "./color.ts";
import { imagesOf } from "./images.ts";
import { COLUMNS, ROWS } from "./orient.ts";

/** With a seed, the series of results is repeatable. */
export interface SeedOptions {
  seed?: number | null;
}

/** Two integers. */
type Seed = Sizes;
type Draw = (shape: Int[], range?: { minval?: number; maxval?: number; dtype?: "int32" }) => Tensor;

const series =
  ({ seed }: SeedOptions): Draw =>
  (shape, range) =>
    uniform(shape, { ...range, seed: seed ?? undefined });
const fixed =
  (seed?: Seed): Draw =>
  (shape, range) =>
    statelessUniform(shape, seed ?? refuse("it needs a seed of two integers"), range);

function shifted(adjust: Adjust, image: Input, maxDelta: number, draw: Draw): Tensor {
  const most = adjust === adjustHue ? 0.5 : Infinity;
  if (maxDelta < 0 || maxDelta > most) refuse(`maxDelta must be from 0 to ${most}, not ${show(maxDelta)}`);
  return adjust(
    image,
    draw([], {
      minval: typeof maxDelta === "number" ? -maxDelta : (raw.Neg(maxDelta) as never),
      maxval: maxDelta,
    }),
  );
}

function scaled(adjust: Adjust, image: Input, [minval, maxval]: [number, number], draw: Draw): Tensor {
  if (typeof minval === "number" && typeof maxval === "number" && !(minval >= 0 && minval < maxval))
    refuse(`lower must be at least 0 and under upper, but they are ${minval} and ${maxval}`);
  return adjust(image, draw([], { minval, maxval }));
}

function flipped(image: Input, axis: number, draw: Draw): Tensor {
  const x = imagesOf(image);
  const batch = x.rank === null ? [] : dimsOf(x).slice(0, -3);
  // As in Python, so that a seed picks the same images: one alone flips on a low draw, and one of a batch on a high.
  const isFlipped = batch.length === 0 ? draw([]).less(0.5) : draw([...batch, 1, 1, 1]).greater(0.5);
  return raw.SelectV2(isFlipped, raw.ReverseV2(x, [axis]), x);
}

function cropped(value: Input, size: Sizes, draw: Draw): Tensor {
  const x = tensorOf(value);
  const sizes = intsOf(size, "size", x.rank ?? (Array.isArray(size) ? size.length : knownRank(x)), 0);
  const choices = sizes.map((own, axis) => plus(minus(x.dim(axis), own), 1));
  if (choices.some((count) => isKnownTo(count, (known) => known < 1)))
    refuse(`a crop of size ${show(size)} does not fit in the shape ${showShape(x.shape)}`);
  return raw.Slice(
    x,
    raw.FloorMod(draw([sizes.length], { maxval: 2 ** 31 - 1, dtype: "int32" }), choices),
    sizes,
  );
}

type Change<Rest extends unknown[]> = <D extends DType = "float32">(
  image: Input<D>,
  ...rest: Rest
) => Tensor<D>;
type Random<Rest extends unknown[] = []> = Change<[...Rest, options?: SeedOptions]>;
type Stateless<Rest extends unknown[] = []> = Change<[...Rest, seed: Seed]>;
type Delta = [maxDelta: number];
type Factors = [lower: number, upper: number];
const SEED = ["seed"];

/** `adjustBrightness` by up to `maxDelta` either way. */
export const randomBrightness: Random<Delta> = define<typeof randomBrightness>(
  "image.randomBrightness",
  SEED,
  (image, most, options = {}) => shifted(adjustBrightness, image, most, series(options)),
);
/** `adjustHue` by up to `maxDelta`, which is at most 0.5, either way. */
export const randomHue: Random<Delta> = define<typeof randomHue>(
  "image.randomHue",
  SEED,
  (image, most, options = {}) => shifted(adjustHue, image, most, series(options)),
);
/** `adjustContrast` by a factor from `lower` to `upper`. */
export const randomContrast: Random<Factors> = define<typeof randomContrast>(
  "image.randomContrast",
  SEED,
  (image, lower, upper, options = {}) => scaled(adjustContrast, image, [lower, upper], series(options)),
);
/** `adjustSaturation` by a factor from `lower` to `upper`. */
export const randomSaturation: Random<Factors> = define<typeof randomSaturation>(
  "image.randomSaturation",
  SEED,
  (image, lower, upper, options = {}) => scaled(adjustSaturation, image, [lower, upper], series(options)),
);
/** `flipLeftRight` for each image, with a chance of a half. */
export const randomFlipLeftRight: Random = define<typeof randomFlipLeftRight>(
  "image.randomFlipLeftRight",
  SEED,
  (image, options = {}) => flipped(image, COLUMNS, series(options)),
);
/** `flipUpDown` for each image, with a chance of a half. */
export const randomFlipUpDown: Random = define<typeof randomFlipUpDown>(
  "image.randomFlipUpDown",
  SEED,
  (image, options = {}) => flipped(image, ROWS, series(options)),
);
/** A part from anywhere in a tensor. `size` has a value for every axis. */
export const randomCrop: Random<[size: Sizes]> = define<typeof randomCrop>(
  "image.randomCrop",
  SEED,
  (value, size, options = {}) => cropped(value, size, series(options)),
);

/** `randomBrightness`, decided by a seed of two integers. */
export const statelessRandomBrightness: Stateless<Delta> = define(
  "image.statelessRandomBrightness",
  (image, most, seed) => shifted(adjustBrightness, image, most, fixed(seed)),
);
/** `randomHue`, decided by a seed of two integers. */
export const statelessRandomHue: Stateless<Delta> = define("image.statelessRandomHue", (image, most, seed) =>
  shifted(adjustHue, image, most, fixed(seed)),
);
/** `randomContrast`, decided by a seed of two integers. */
export const statelessRandomContrast: Stateless<Factors> = define(
  "image.statelessRandomContrast",
  (image, lower, upper, seed) => scaled(adjustContrast, image, [lower, upper], fixed(seed)),
);
/** `randomSaturation`, decided by a seed of two integers. */
export const statelessRandomSaturation: Change<[...Factors, options: { seed: Seed }]> = define<
  typeof statelessRandomSaturation
>("image.statelessRandomSaturation", SEED, (image, lower, upper, options = {} as never) =>
  scaled(adjustSaturation, image, [lower, upper], fixed(options.seed)),
);
/** `randomFlipLeftRight`, decided by a seed of two integers. */
export const statelessRandomFlipLeftRight: Stateless = define(
  "image.statelessRandomFlipLeftRight",
  (image, seed) => flipped(image, COLUMNS, fixed(seed)),
);
/** `randomFlipUpDown`, decided by a seed of two integers. */
export const statelessRandomFlipUpDown: Stateless = define("image.statelessRandomFlipUpDown", (image, seed) =>
  flipped(image, ROWS, fixed(seed)),
);
/** `randomCrop`, decided by a seed of two integers. */
export const statelessRandomCrop: Stateless<[size: Sizes]> = define(
  "image.statelessRandomCrop",
  (value, size, seed) => cropped(value, size, fixed(seed)),
);
