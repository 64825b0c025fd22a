/** Functions from a shape to first weights. Every export here is a member of `tf.nn.initializers`. */

import { invalid } from "../../ffi/error.ts";
import { show, showShape } from "../../meta/show.ts";
import { checkInteger, checkOptions } from "../base/options.ts";
import { raw } from "../ops/raw.ts";
import type { Input } from "../ops/types.ts";
import { tidy } from "../tensor/scope.ts";
import type { Tensor } from "../tensor/tensor.ts";
import { elementCount } from "../tensor/values.ts";
import { checkAmount, type Floats } from "./layer.ts";
import { type Seed, seedPair } from "./seeds.ts";

/** What every initializer takes. */
export interface InitializerOptions {
  /** The same seed gives the same values. Without one, each call differs, following `tf.setRandomSeed`. */
  seed?: Seed;
}

/** Gives the first value of a weight. */
export type Initializer = (shape: readonly number[], options: InitializerOptions) => Input;

const ATTEMPT = "initialize weights";
/** The standard deviation of a unit normal that is cut off at 2 on both sides. */
const TRUNCATED_STDDEV = 0.8796256610342398;

/** All 0. */
export function zeros(shape: readonly number[]): Floats {
  return raw.Fill(checkShape(shape), 0, { T: "float32" }) as Floats;
}

/** All 1. */
export function ones(shape: readonly number[]): Floats {
  return raw.Fill(checkShape(shape), 1, { T: "float32" }) as Floats;
}

/** Even between `-limit` and `limit`, by default 0.05. */
export function uniform(
  shape: readonly number[],
  options: InitializerOptions & { limit?: number } = {},
): Floats {
  checkOptions(ATTEMPT, options, ["seed", "limit"]);
  const limit = checkAmount(ATTEMPT, "limit", options.limit ?? 0.05);
  return tidy(() =>
    draw("RandomUniform", shape, options)
      .mul(2 * limit)
      .sub(limit),
  ) as Floats;
}

/** Normal around 0, by default with a standard deviation of 0.05. */
export function normal(
  shape: readonly number[],
  options: InitializerOptions & { stddev?: number } = {},
): Floats {
  checkOptions(ATTEMPT, options, ["seed", "stddev"]);
  const stddev = checkAmount(ATTEMPT, "stddev", options.stddev ?? 0.05);
  return tidy(() => draw("RandomNormal", shape, options).mul(stddev)) as Floats;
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
  return scaledUniform(shape, fansOf(shape).mean, options);
}

/** Truncated normal, with a variance of `2 / (fanIn + fanOut)`. */
export function glorotNormal(shape: readonly number[], options: InitializerOptions = {}): Floats {
  return scaledNormal(shape, fansOf(shape).mean, options);
}

/** Uniform, with a variance of `2 / fanIn`. */
export function heUniform(shape: readonly number[], options: InitializerOptions = {}): Floats {
  return scaledUniform(shape, fansOf(shape).fanIn / 2, options);
}

/** Truncated normal, with a variance of `2 / fanIn`. */
export function heNormal(shape: readonly number[], options: InitializerOptions = {}): Floats {
  return scaledNormal(shape, fansOf(shape).fanIn / 2, options);
}

/** Orthonormal rows or columns, whichever are fewer. All axes but the last count as rows. */
export function orthogonal(shape: readonly number[], options: InitializerOptions = {}): Floats {
  checkOptions(ATTEMPT, options, ["seed"]);
  if (checkShape(shape).length < 2)
    throw invalid(
      `Cannot ${ATTEMPT}: orthogonal needs two axes or more, and the shape is ${showShape(shape)}`,
    );
  const [rows, columns] = [elementCount(shape.slice(0, -1)), shape.at(-1)!];
  return tidy(() => {
    const [q, r] = raw.Qr(draw("RandomNormal", [Math.max(rows, columns), Math.min(rows, columns)], options));
    // The factorisation favours some signs, and R's diagonal undoes that.
    const unbiased = q.mul(raw.DiagPart(r).sign());
    return (rows < columns ? unbiased.transpose() : unbiased).reshape(shape);
  }) as Floats;
}

/** With a variance of `1 / fan`. */
function scaledUniform(shape: readonly number[], fan: number, options: InitializerOptions): Floats {
  checkOptions(ATTEMPT, options, ["seed"]);
  return uniform(shape, { ...options, limit: Math.sqrt(3 / fan) });
}

/** With a variance of `1 / fan`. */
function scaledNormal(shape: readonly number[], fan: number, options: InitializerOptions): Floats {
  checkOptions(ATTEMPT, options, ["seed"]);
  return tidy(() => draw("TruncatedNormal", shape, options).div(Math.sqrt(fan) * TRUNCATED_STDDEV)) as Floats;
}

/** How many inputs reach a unit of a kernel that is [...window, inputs, outputs], and the mean of in and out. */
function fansOf(shape: readonly number[]): { fanIn: number; mean: number } {
  const window = elementCount(checkShape(shape).slice(0, -2));
  const outputs = shape.at(-1) ?? 1;
  const inputs = shape.at(-2) ?? outputs;
  return { fanIn: Math.max(1, window * inputs), mean: Math.max(1, (window * (inputs + outputs)) / 2) };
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
