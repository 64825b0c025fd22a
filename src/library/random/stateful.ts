/** Random functions that give other numbers at each call. */
import { raw } from "../../ops/raw.ts";
import { define, defineDirect } from "../define.ts";
import { integersOf } from "../operands.ts";
import type { DType, FloatDType, IndexDType, Input, Size, Sizes, Tensor } from "../types.ts";
import {
  drawGamma,
  drawNormal,
  drawUniform,
  type GammaOptions,
  type NormalOptions,
  poissonRates,
  statefulSampler,
  type UniformOptions,
} from "./distributions.ts";
import { opSeeds } from "./seeds.ts";

/** What every stateful random function takes. */
export interface SeedOptions {
  /** Calls with this seed give a series of different results, which is the same in every run of the program. */
  seed?: number | bigint | null;
}

const NORMAL = ["mean", "stddev", "dtype", "seed"];

/**
 * Draws from a normal distribution.
 *
 * @example
 * ```ts
 * tf.random.normal([2, 3], { stddev: 0.1, seed: 1 });
 * ```
 */
export const normal: <D extends FloatDType = "float32">(
  shape: Sizes,
  options?: NormalOptions<D> & SeedOptions,
) => Tensor<D> = defineDirect("random.normal", NORMAL, (shape, options = {}) =>
  drawNormal(statefulSampler(shape, opSeeds(options.seed)).normal, options),
);

/** Draws from a normal distribution, and draws again what is over two standard deviations from the mean. */
export const truncatedNormal: typeof normal = defineDirect(
  "random.truncatedNormal",
  NORMAL,
  (shape, options = {}) => drawNormal(statefulSampler(shape, opSeeds(options.seed)).truncatedNormal, options),
);

/** Draws evenly from `minval` up to, but not including, `maxval`. */
export const uniform: <D extends FloatDType | IndexDType = "float32">(
  shape: Sizes,
  options?: UniformOptions<D> & SeedOptions,
) => Tensor<D> = defineDirect(
  "random.uniform",
  ["minval", "maxval", "dtype", "seed"],
  (shape, options = {}) => drawUniform(statefulSampler(shape, opSeeds(options.seed)), options),
);

/** Draws `shape` samples from each gamma distribution. The axes of `alpha` and `beta` follow those of `shape`. */
export const gamma: <D extends FloatDType = "float32">(
  shape: Sizes,
  alpha: Input<D>,
  options?: GammaOptions<D> & SeedOptions,
) => Tensor<D> = define("random.gamma", ["beta", "dtype", "seed"], (shape, alpha, options = {}) =>
  drawGamma(
    (shapes) => raw.RandomGamma(integersOf(shape), shapes, { ...opSeeds(options.seed) }),
    alpha,
    options,
  ),
);

/** Draws `shape` counts for each rate in `lam`, whose axes follow those of `shape`. */
export const poisson: <D extends FloatDType | IndexDType = "float32">(
  shape: Sizes,
  lam: Input,
  options?: { dtype?: D } & SeedOptions,
) => Tensor<D> = define("random.poisson", ["dtype", "seed"], (shape, lam, options = {}) =>
  raw.RandomPoissonV2(integersOf(shape), poissonRates(lam), {
    dtype: options.dtype ?? "float32",
    ...opSeeds(options.seed),
  }),
);

/** Draws `numSamples` classes for each row of `logits`, which are log-probabilities up to a constant. */
export const categorical: <D extends IndexDType = "int64">(
  logits: Input,
  numSamples: Size,
  options?: { dtype?: D | null } & SeedOptions,
) => Tensor<D> = defineDirect("random.categorical", ["dtype", "seed"], (logits, numSamples, options = {}) =>
  raw.Multinomial(logits, numSamples, { output_dtype: options.dtype ?? "int64", ...opSeeds(options.seed) }),
);

/** The slices along the first axis, in a random order. */
export const shuffle: <D extends DType = "float32">(value: Input<D>, options?: SeedOptions) => Tensor<D> =
  defineDirect("random.shuffle", ["seed"], (value, options = {}) =>
    raw.RandomShuffle(value, { ...opSeeds(options.seed) }),
  );
