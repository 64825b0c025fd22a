/** Random functions whose results depend on nothing but their arguments. */
import { raw } from "../../ops/raw.ts";
import { define } from "../define.ts";
import { integersOf } from "../operands.ts";
import type { FloatDType, IndexDType, Input, Size, Sizes, Tensor } from "../types.ts";
import {
  counterSampler,
  drawGamma,
  drawNormal,
  drawUniform,
  type GammaOptions,
  type NormalOptions,
  poissonRates,
  type UniformOptions,
} from "./distributions.ts";
import { type Algorithm, keyCounterOf, seedPair, wideningIntegers } from "./seeds.ts";

/** A pair of integers. */
export type Seed = Sizes;

/** The choice of the generator of random bits. */
export interface AlgorithmOptions {
  alg?: Algorithm;
}

const NORMAL = ["mean", "stddev", "dtype", "alg"];

const sampler = (shape: Sizes, seed: unknown, alg: unknown) =>
  counterSampler(shape, () => keyCounterOf(seed, alg));

/**
 * Draws from a normal distribution. The same seed always gives the same numbers.
 *
 * @example
 * ```ts
 * tf.random.statelessNormal([2, 3], [1, 2]);
 * ```
 */
export const statelessNormal: <D extends FloatDType = "float32">(
  shape: Sizes,
  seed: Seed,
  options?: NormalOptions<D> & AlgorithmOptions,
) => Tensor<D> = define("random.statelessNormal", NORMAL, (shape, seed, options = {}) =>
  drawNormal(sampler(shape, seed, options.alg).normal, options),
);

/** As `statelessNormal`, with nothing over two standard deviations from the mean. */
export const statelessTruncatedNormal: typeof statelessNormal = define(
  "random.statelessTruncatedNormal",
  NORMAL,
  (shape, seed, options = {}) => drawNormal(sampler(shape, seed, options.alg).truncatedNormal, options),
);

/** Draws evenly from `minval` up to `maxval`. With `minval: null`, integers cover all of their dtype's range. */
export const statelessUniform: <D extends FloatDType | IndexDType | "uint32" | "uint64" = "float32">(
  shape: Sizes,
  seed: Seed,
  options?: UniformOptions<D> & AlgorithmOptions,
) => Tensor<D> = define(
  "random.statelessUniform",
  ["minval", "maxval", "dtype", "alg"],
  (shape, seed, options = {}) => drawUniform(sampler(shape, seed, options.alg), options),
);

/** Draws from gamma distributions. `shape` is that of the result, and ends with that of `alpha` and `beta`. */
export const statelessGamma: <D extends FloatDType = "float32">(
  shape: Sizes,
  seed: Seed,
  alpha: Input<D>,
  options?: GammaOptions<D>,
) => Tensor<D> = define("random.statelessGamma", ["beta", "dtype"], (shape, seed, alpha, options = {}) =>
  drawGamma((shapes) => raw.StatelessRandomGammaV3(shape, ...keyCounterOf(seed), shapes), alpha, options),
);

/** Draws counts at the rates in `lam`. `shape` is that of the result, and ends with that of `lam`. */
export const statelessPoisson: <D extends FloatDType | IndexDType = "int32">(
  shape: Sizes,
  seed: Seed,
  lam: Input,
  options?: { dtype?: D },
) => Tensor<D> = define("random.statelessPoisson", ["dtype"], (shape, seed, lam, options = {}) =>
  raw.StatelessRandomPoisson(integersOf(shape), seedPair(seed), poissonRates(lam), {
    dtype: options.dtype ?? "int32",
  }),
);

/** Draws `numSamples` classes for each row of `logits`, which are log-probabilities up to a constant. */
export const statelessCategorical: <D extends IndexDType = "int64">(
  logits: Input,
  numSamples: Size,
  seed: Seed,
  options?: { dtype?: D | null },
) => Tensor<D> = define("random.statelessCategorical", ["dtype"], (logits, numSamples, seed, options = {}) =>
  raw.StatelessMultinomial(logits, numSamples, seedPair(seed), { output_dtype: options.dtype ?? "int64" }),
);

/** Makes `num` independent seeds of one: a row for each. */
export const split: (seed: Seed, options?: { num?: Size } & AlgorithmOptions) => Tensor<IndexDType> = define(
  "random.split",
  ["num", "alg"],
  (seed, { num = 2, alg } = {}) => {
    const pair = seedPair(seed);
    return sampler([num, 2], pair, alg).bits(pair.dtype);
  },
);

/** A new seed that depends on `seed` and on an integer, such as a step's number. */
export const foldIn: (seed: Seed, data: Size, options?: AlgorithmOptions) => Tensor<IndexDType> = define(
  "random.foldIn",
  ["alg"],
  (seed, data, { alg } = {}) => {
    const extra = wideningIntegers(data);
    return raw.Pack([sampler([], seed, alg).bits(extra.dtype), extra]);
  },
);
