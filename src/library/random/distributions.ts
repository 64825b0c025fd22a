/** The distributions, apart from where their random bits come from. */
import type { DType } from "../../../meta/dtypes.ts";
import { raw } from "../../ops/raw.ts";
import { checkDType } from "../../tensor/create.ts";
import { tidy } from "../../tensor/scope.ts";
import { ensure } from "../composite/checks.ts";
import { refuse } from "../define.ts";
import { isFloat, isInteger, tensorOf } from "../operands.ts";
import type { Input, Tensor } from "../types.ts";
import type { KeyCounter } from "./seeds.ts";

const { AddV2, Mul, Sub } = raw;

/** The options of a normal distribution. */
export interface NormalOptions<D extends DType = DType> {
  /** By default 0. */
  mean?: Input;
  /** By default 1. */
  stddev?: Input;
  dtype?: D;
}

/** The options of a uniform distribution. */
export interface UniformOptions<D extends DType = DType> {
  /** The least value: by default 0. */
  minval?: Input | null;
  /** The end of the range, which is never drawn: by default 1. An integer dtype needs one. */
  maxval?: Input | null;
  dtype?: D;
}

/** The options of a gamma distribution. */
export interface GammaOptions<D extends DType = DType> {
  /** The rate, which is one over the scale: by default 1. */
  beta?: Input | null;
  dtype?: D;
}

/** Draws the standard form of each distribution, for a shape that is already chosen. */
export interface Sampler {
  uniform(dtype: DType): Tensor;
  normal(dtype: DType): Tensor;
  truncatedNormal(dtype: DType): Tensor;
  integers(least: Tensor, limit: Tensor): Tensor;
  /** Integers over all of the dtype's range. */
  bits?(dtype: DType): Tensor;
}

/** The kernels keep the state. */
export function statefulSampler(shape: unknown, seeds: object | undefined): Sampler {
  return {
    uniform: (dtype) => raw.RandomUniform(shape, { dtype, ...seeds }),
    normal: (dtype) => raw.RandomStandardNormal(shape, { dtype, ...seeds }),
    truncatedNormal: (dtype) => raw.TruncatedNormal(shape, { dtype, ...seeds }),
    integers: (least, limit) => raw.RandomUniformInt(shape, least, limit, { ...seeds }),
  };
}

/** `next` is called once, after the options have been checked. */
export function counterSampler(shape: unknown, next: () => KeyCounter): Required<Sampler> {
  return {
    uniform: (dtype) => raw.StatelessRandomUniformV2(shape, ...next(), { dtype }),
    normal: (dtype) => raw.StatelessRandomNormalV2(shape, ...next(), { dtype }),
    truncatedNormal: (dtype) => raw.StatelessTruncatedNormalV2(shape, ...next(), { dtype }),
    integers: (least, limit) => raw.StatelessRandomUniformIntV2(shape, ...next(), least, limit),
    bits: (dtype) => raw.StatelessRandomUniformFullIntV2(shape, ...next(), { dtype }),
  };
}

export function drawNormal(
  draw: Sampler["normal"],
  { mean, stddev, dtype = "float32" }: NormalOptions,
): Tensor {
  if (mean == null && stddev == null) return draw(dtype);
  return tidy(() => {
    const scaled = stddev == null ? draw(dtype) : Mul(draw(dtype), stddev);
    return mean == null ? scaled : AddV2(scaled, mean);
  });
}

export function drawUniform(sampler: Sampler, options: UniformOptions): Tensor {
  const { minval = 0, maxval, dtype = "float32" } = options;
  const isUnit = (minval ?? 0) === 0 && maxval == null && !isInteger(checkDType(dtype));
  return isUnit ? sampler.uniform(dtype) : tidy(() => drawBetween(sampler, options));
}

function drawBetween(sampler: Sampler, { minval, maxval, dtype = "float32" }: UniformOptions): Tensor {
  if (isInteger(checkDType(dtype))) {
    if (minval === null && maxval == null && sampler.bits) return sampler.bits(dtype);
    if (maxval == null)
      refuse(`${dtype} needs a maxval${sampler.bits ? ", or minval: null for all of its range" : ""}`);
    const [least, limit] = [minval ?? 0, maxval].map((bound) => tensorOf(bound, dtype));
    if (least!.dtype !== dtype || limit!.dtype !== dtype) refuse(`minval and maxval must be ${dtype}`);
    return sampler.integers(least!, limit!);
  }
  const [unit, least] = [sampler.uniform(dtype), minval ?? 0];
  return AddV2(Mul(unit, Sub(maxval ?? 1, least, { T: dtype })), least);
}

const SMALLEST_NORMAL: Partial<Record<DType, number>> = { float16: 2 ** -14, float64: 2 ** -1022 };

/** A draw that rounds to zero is raised to the smallest normal number, so that its logarithm is finite. */
export function drawGamma(
  draw: (alpha: Tensor) => Tensor,
  alpha: unknown,
  { beta, dtype }: GammaOptions,
): Tensor {
  const shapes = tensorOf(alpha, dtype);
  if ((dtype ?? shapes.dtype) !== shapes.dtype) refuse(`alpha is ${shapes.dtype}, not ${dtype}`);
  const rates = tensorOf(beta ?? 1, shapes.dtype);
  const drawn = draw(AddV2(shapes, raw.ZerosLike(rates)));
  return raw.Maximum(SMALLEST_NORMAL[shapes.dtype] ?? 2 ** -126, raw.RealDiv(drawn, rates));
}

/** The Poisson kernels never return from a rate of NaN, and in a graph they may run before the check. */
export function poissonRates(lam: unknown): Tensor {
  const rates = tensorOf(lam);
  if (!isFloat(rates.dtype)) return rates;
  const isUsable = raw.IsFinite(rates);
  ensure(isUsable, "the rates must be finite");
  return raw.SelectV2(isUsable, rates, 0);
}
