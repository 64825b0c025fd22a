/** Functions from a shape to first weights. Every export here is a member of `tf.nn.initializers`. */

import { invalid } from "../../ffi/error.ts";
import { show, showShape } from "../../meta/show.ts";
import { checkChoice, checkInteger, checkOptions, isMapCall } from "../base/options.ts";
import { checkNumber } from "../base/ranges.ts";
import { raw } from "../ops/raw.ts";
import type { Input } from "../ops/types.ts";
import { asTensor } from "../tensor/convert.ts";
import { tidy } from "../tensor/scope.ts";
import type { Tensor } from "../tensor/tensor.ts";
import { elementCount } from "../tensor/values.ts";
import { type Seed, seedPair } from "./base/seeds.ts";

/** What every initializer takes. */
export interface InitializerOptions {
  /** The same seed gives the same values. Without one, each call differs, following `tf.setRandomSeed`. */
  seed?: Seed;
}

/** Gives the first value of a weight. */
export type Initializer = (shape: readonly number[], options: InitializerOptions) => Input;

interface NormalOptions extends InitializerOptions {
  mean?: number;
  stddev?: number;
}

interface VarianceOptions extends InitializerOptions {
  scale?: number;
  mode?: "fan_in" | "fan_out" | "fan_avg";
  distribution?: "truncated_normal" | "untruncated_normal" | "uniform";
}

type Fans = { fanIn: number; fanOut: number; mean: number };
type Floats = Tensor<"float32">;

const ATTEMPT = "initialize weights";
/** The standard deviation of a unit normal that is cut off at 2 on both sides. */
const TRUNCATED_STDDEV = 0.8796256610342398;

/** All 0. */
export function zeros(shape: readonly number[], options?: InitializerOptions): Floats;
export function zeros(...args: unknown[]): Floats {
  return filled(0, args);
}

/** All 1. */
export function ones(shape: readonly number[], options?: InitializerOptions): Floats;
export function ones(...args: unknown[]): Floats {
  return filled(1, args);
}

/** All `value`, by default 0. It may be an array, which is broadcast. */
export function constant(
  shape: readonly number[],
  options: InitializerOptions & { value?: Input } = {},
): Floats {
  checkOptions(ATTEMPT, options, ["seed", "value"]);
  return tidy(() =>
    raw.BroadcastTo(asTensor(options.value ?? 0, ATTEMPT, "float32"), checkShape(shape)),
  ) as Floats;
}

/** A matrix with `gain`, by default 1, on its diagonal. */
export function identity(
  shape: readonly number[],
  options: InitializerOptions & { gain?: number } = {},
): Floats {
  checkOptions(ATTEMPT, options, ["seed", "gain"]);
  if (checkShape(shape).length !== 2)
    throw invalid(`Cannot ${ATTEMPT}: identity needs two axes, and the shape is ${showShape(shape)}`);
  const value = checkNumber(ATTEMPT, "gain", options.gain ?? 1, "that is finite");
  return tidy(() => raw.MatrixBandPart(constant(shape, { value }), 0, 0)) as Floats;
}

/** Even from `minval` to `maxval`. By default they are `-limit` and `limit`, and that is 0.05. */
export function uniform(
  shape: readonly number[],
  options: InitializerOptions & { limit?: number; minval?: number; maxval?: number } = {},
): Floats {
  checkOptions(ATTEMPT, options, ["seed", "limit", "minval", "maxval"]);
  const limit = checkNumber(ATTEMPT, "limit", options.limit ?? 0.05, "of at least 0");
  const least = checkNumber(ATTEMPT, "minval", options.minval ?? -limit, "that is finite");
  const span = checkNumber(
    ATTEMPT,
    "maxval - minval",
    checkNumber(ATTEMPT, "maxval", options.maxval ?? limit, "that is finite") - least,
    "of at least 0",
  );
  return tidy(() => draw("RandomUniform", shape, options).mul(span).add(least)) as Floats;
}

/** Normal, by default around 0 with a standard deviation of 0.05. */
export function normal(shape: readonly number[], options: NormalOptions = {}): Floats {
  return bell("RandomNormal", shape, options);
}

/** As `normal`, with nothing further than two standard deviations from the mean. */
export function truncatedNormal(shape: readonly number[], options: NormalOptions = {}): Floats {
  return bell("TruncatedNormal", shape, options);
}

/** With a variance of `scale`, by default 1, over a fan. By default it is the truncated normal, and the fan in. */
export function varianceScaling(shape: readonly number[], options: VarianceOptions = {}): Floats {
  checkOptions(ATTEMPT, options, ["seed", "scale", "mode", "distribution"]);
  const { seed, scale = 1, mode = "fan_in", distribution = "truncated_normal" } = options;
  const { fanIn, fanOut, mean } = fansOf(shape);
  const fans = { fan_in: fanIn, fan_out: fanOut, fan_avg: mean };
  checkChoice(ATTEMPT, "mode", mode, Object.keys(fans));
  checkChoice(ATTEMPT, "distribution", distribution, ["truncated_normal", "untruncated_normal", "uniform"]);
  const fan = fans[mode] / checkNumber(ATTEMPT, "scale", scale, "of at least 0");
  if (distribution === "untruncated_normal") return normal(shape, { seed, stddev: fan ** -0.5 });
  return (distribution === "uniform" ? scaledUniform : scaledNormal)(shape, () => fan, { seed });
}

/** Uniform, with a variance of `1 / fanIn`. */
export function lecunUniform(shape: readonly number[], options: InitializerOptions = {}): Floats {
  return scaledUniform(shape, ({ fanIn }) => fanIn, options);
}

/** Truncated normal, with a variance of `1 / fanIn`. */
export function lecunNormal(shape: readonly number[], options: InitializerOptions = {}): Floats {
  return scaledNormal(shape, ({ fanIn }) => fanIn, options);
}

/**
 * Uniform, with a variance of `2 / (fanIn + fanOut)`. The default for kernels.
 *
 * @example
 * ```ts
 * new tf.Variable(tf.nn.initializers.glorotUniform([784, 10], { seed: 1 }));
 * ```
 */
export function glorotUniform(shape: readonly number[], options: InitializerOptions = {}): Floats {
  return scaledUniform(shape, ({ mean }) => mean, options);
}

/** Truncated normal, with a variance of `2 / (fanIn + fanOut)`. */
export function glorotNormal(shape: readonly number[], options: InitializerOptions = {}): Floats {
  return scaledNormal(shape, ({ mean }) => mean, options);
}

/** Uniform, with a variance of `2 / fanIn`. */
export function heUniform(shape: readonly number[], options: InitializerOptions = {}): Floats {
  return scaledUniform(shape, ({ fanIn }) => fanIn / 2, options);
}

/** Truncated normal, with a variance of `2 / fanIn`. */
export function heNormal(shape: readonly number[], options: InitializerOptions = {}): Floats {
  return scaledNormal(shape, ({ fanIn }) => fanIn / 2, options);
}

/** Orthogonal rows or columns of length `gain`, by default 1, whichever are fewer. All axes but the last count as rows. */
export function orthogonal(
  shape: readonly number[],
  options: InitializerOptions & { gain?: number } = {},
): Floats {
  checkOptions(ATTEMPT, options, ["seed", "gain"]);
  const gain = checkNumber(ATTEMPT, "gain", options.gain ?? 1, "that is finite");
  if (checkShape(shape).length < 2)
    throw invalid(
      `Cannot ${ATTEMPT}: orthogonal needs two axes or more, and the shape is ${showShape(shape)}`,
    );
  const [rows, columns] = [elementCount(shape.slice(0, -1)), shape.at(-1)!];
  return tidy(() => {
    const [q, r] = raw.Qr(draw("RandomNormal", [Math.max(rows, columns), Math.min(rows, columns)], options));
    // The factorisation favours some signs, and R's diagonal undoes that.
    const unbiased = q.mul(raw.DiagPart(r).sign().mul(gain));
    return (rows < columns ? unbiased.transpose() : unbiased).reshape(shape);
  }) as Floats;
}

function filled(value: number, args: unknown[]): Floats {
  const [shape, options = {}] = isMapCall(args) ? args.slice(0, 1) : args;
  checkOptions(ATTEMPT, options, ["seed"]);
  return constant(shape as number[], { value });
}

function bell(
  op: "RandomNormal" | "TruncatedNormal",
  shape: readonly number[],
  options: NormalOptions,
): Floats {
  checkOptions(ATTEMPT, options, ["seed", "mean", "stddev"]);
  const mean = checkNumber(ATTEMPT, "mean", options.mean ?? 0, "that is finite");
  const stddev = checkNumber(ATTEMPT, "stddev", options.stddev ?? 0.05, "of at least 0");
  return tidy(() => draw(op, shape, options).mul(stddev).add(mean)) as Floats;
}

/** With a variance of `1 / fan`. */
function scaledUniform(
  shape: readonly number[],
  fan: (fans: Fans) => number,
  options: InitializerOptions,
): Floats {
  checkOptions(ATTEMPT, options, ["seed"]);
  return uniform(shape, { ...options, limit: Math.sqrt(3 / fan(fansOf(shape))) });
}

/** With a variance of `1 / fan`. */
function scaledNormal(
  shape: readonly number[],
  fan: (fans: Fans) => number,
  options: InitializerOptions,
): Floats {
  checkOptions(ATTEMPT, options, ["seed"]);
  return tidy(() =>
    draw("TruncatedNormal", shape, options).div(Math.sqrt(fan(fansOf(shape))) * TRUNCATED_STDDEV),
  ) as Floats;
}

/** How many inputs reach a unit of a kernel that is [...window, inputs, outputs], and the mean of in and out. */
function fansOf(shape: readonly number[]): Fans {
  const window = elementCount(checkShape(shape).slice(0, -2));
  const outputs = shape.at(-1) ?? 1;
  const inputs = shape.at(-2) ?? outputs;
  return {
    fanIn: Math.max(1, window * inputs),
    fanOut: Math.max(1, window * outputs),
    mean: Math.max(1, (window * (inputs + outputs)) / 2),
  };
}

function draw(
  op: "RandomUniform" | "RandomNormal" | "TruncatedNormal",
  shape: readonly number[],
  { seed }: InitializerOptions,
): Tensor {
  return raw[`Stateless${op}`](checkShape(shape), seedPair(ATTEMPT, seed).map(BigInt), { dtype: "float32" });
}

function checkShape(shape: readonly number[]): number[] {
  if (!Array.isArray(shape))
    throw invalid(`Cannot ${ATTEMPT}: the shape must be an array, not ${show(shape)}`);
  return shape.map((size) => checkInteger(ATTEMPT, "each size", size));
}
