/** Random tensors, eagerly or as nodes of the graph in progress. */
import { invalid } from "../../../ffi/error.ts";
import { DTYPES, type DType, isDType } from "../../../meta/dtypes.ts";
import { show } from "../../../meta/show.ts";
import { checkOptions } from "../../base/options.ts";
import { constant } from "../../graph/constants.ts";
import { raw } from "../../ops/raw.ts";
import type { Input } from "../../ops/types.ts";
import { Operand } from "../../tensor/operand.ts";
import { tidy } from "../../tensor/scope.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import type { FillOptions } from "../array/fill.ts";
import { drawNormal, drawUniform, type Sampler, statefulSampler } from "./distributions.ts";

const { Identity, Mul, Sub } = raw;

/** What every random helper takes. */
export interface RandomOptions<D extends DType = DType> extends FillOptions<D> {
  /**
   * With a seed, which is an integer or a pair of them, the result depends on nothing else: it is the same
   * at every call. For a repeatable series of different results, use `tf.random` instead.
   */
  seed?: Input;
}

/** With a seed, these use the first stateless ops, whose numbers programs rely on. */
function samplerFor(shape: unknown, seed: Input | undefined): Sampler {
  const stateful = statefulSampler(shape, undefined);
  if (seed === undefined) return stateful;
  return {
    ...stateful,
    uniform: (dtype) => raw.StatelessRandomUniform(shape, seedPair(seed), { dtype }),
    normal: (dtype) => raw.StatelessRandomNormal(shape, seedPair(seed), { dtype }),
  };
}

/** The two halves of an integer, in int32 because XLA takes no other seed. */
function seedPair(seed: Input): unknown {
  if (typeof seed === "object") return seed;
  if (typeof seed !== "bigint" && !Number.isInteger(seed))
    throw invalid(`Cannot use the seed ${show(seed)}: it must be an integer`);
  return [32n, 0n].map((shift) => Number(BigInt.asIntN(32, BigInt(seed) >> shift)));
}

function named<D extends DType>(x: Tensor, name: string | undefined): Tensor<D> {
  return (name === undefined ? x : Identity(x, { name })) as Tensor<D>;
}

/**
 * Draws from a normal distribution, by default the standard one in float32.
 *
 * @example
 * ```ts
 * tf.randomNormal([2, 3], { stddev: 0.1 });
 * ```
 */
export function randomNormal<D extends DType = "float32">(
  shape: Input,
  options: RandomOptions<D> & { mean?: Input; stddev?: Input } = {},
): Tensor<D> {
  checkOptions("draw normal numbers", options, ["mean", "stddev", "dtype", "seed", "name"]);
  return tidy(() => named(drawNormal(samplerFor(shape, options.seed).normal, options), options.name));
}

/**
 * Draws evenly from `min` up to but not including `max`: by default 0 and 1, in float32. An integer dtype
 * needs a `max`.
 *
 * @example
 * ```ts
 * tf.randomUniform([5], { min: 1, max: 7, dtype: "int32" });
 * ```
 */
export function randomUniform<D extends DType = "float32">(
  shape: Input,
  options: RandomOptions<D> & { min?: Input; max?: Input } = {},
): Tensor<D> {
  const attempt = "draw uniform numbers";
  checkOptions(attempt, options, ["min", "max", "dtype", "seed", "name"]);
  const { min = 0, max, dtype = "float32", seed, name } = options;
  if (isDType(dtype) && DTYPES[dtype].kind === "int") {
    if (max === undefined) throw invalid(`Cannot ${attempt}: ${dtype} needs a max`);
    if (seed === undefined) return raw.RandomUniformInt(shape, min, max, { Tout: dtype, name }) as Tensor<D>;
    return raw.StatelessRandomUniformInt(shape, seedPair(seed), min, max, { dtype, name }) as Tensor<D>;
  }
  return tidy(() => named(drawUniform(samplerFor(shape, seed), { minval: min, maxval: max, dtype }), name));
}

/**
 * Sets each element to zero with probability `rate`, and scales up the rest so that the mean is kept.
 * Elements share one draw along the axes where `noiseShape` is 1.
 *
 * @example
 * ```ts
 * tf.dropout(tf.ones([10]), 0.5);
 * ```
 */
export function dropout<D extends DType = "float32">(
  x: Input<D>,
  rate: number | Operand,
  options: { noiseShape?: Input; seed?: Input; name?: string } = {},
): Tensor<D> {
  const attempt = "apply dropout";
  checkOptions(attempt, options, ["noiseShape", "seed", "name"]);
  if (!(rate instanceof Operand) && !(typeof rate === "number" && rate >= 0 && rate < 1)) {
    throw invalid(`Cannot ${attempt}: the rate must be at least 0 and below 1, not ${show(rate)}`);
  }
  return tidy(() => {
    const input = x instanceof Operand ? x : constant(x);
    const { dtype } = input;
    if (DTYPES[dtype].kind !== "float")
      throw invalid(`Cannot ${attempt}: the input is ${dtype}, not a float`);
    if (rate === 0) return Identity(input, { name: options.name });
    // Drawn in the rate's dtype: 16-bit floats are too coarse for a small rate.
    const noiseType = typeof rate === "number" ? "float32" : rate.dtype;
    const noise = samplerFor(options.noiseShape ?? raw.Shape(input), options.seed).uniform(noiseType);
    const scale =
      typeof rate === "number" ? 1 / (1 - rate) : raw.Cast(raw.Reciprocal(Sub(1, rate)), { DstT: dtype });
    return raw.SelectV2(raw.GreaterEqual(noise, rate), Mul(input, scale), 0, { name: options.name });
  }) as Tensor<D>;
}
