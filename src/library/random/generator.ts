import { show } from "../../../meta/show.ts";
import { refuseStray } from "../../base/options.ts";
import { castTo } from "../../ops/cast.ts";
import { raw } from "../../ops/raw.ts";
import { Operand } from "../../tensor/operand.ts";
import type { HasVariables } from "../../variable/stateful.ts";
import { Variable } from "../../variable/variable.ts";
import { running } from "../composite/running.ts";
import { refuse } from "../define.ts";
import { axesOf, integersOf, tensorOf, tensorsOf } from "../operands.ts";
import type { FloatDType, IndexDType, Input, Size, Sizes, Tensor } from "../types.ts";
import {
  counterSampler,
  drawNormal,
  drawUniform,
  type NormalOptions,
  type Sampler,
  type UniformOptions,
} from "./distributions.ts";
import { type Algorithm, algorithmCode, THREEFRY } from "./seeds.ts";
import type { AlgorithmOptions } from "./stateless.ts";

const NORMAL = ["mean", "stddev", "dtype"];

/**
 * A stream of random numbers whose state is a Variable, so it goes into checkpoints and models, and moves on
 * inside compiled functions. A seed gives the numbers of Python's `Generator.from_seed`.
 *
 * @example
 * ```ts
 * using generator = new tf.random.Generator(1);
 * generator.normal([2]).toArray(); // [0.43842274, -0.53439844]
 * ```
 */
export class Generator implements HasVariables, Disposable {
  /** The counter, and then the key. */
  readonly state: Variable<"int64">;
  readonly algorithm: Algorithm;
  readonly #alg: number;

  /** `seed` is an integer, or another generator's `state`. With none, it follows `setRandomSeed`, or is unpredictable. */
  constructor(seed?: Size | Sizes, options: AlgorithmOptions = {}) {
    const name = "new tf.random.Generator";
    this.#alg = running(name, () => algorithmCode(options.alg ?? "philox"), options, ["alg"]);
    this.algorithm = (["philox", "threefry", "auto_select"] as const)[this.#alg - 1]!;
    const fresh = () => raw.RandomUniformInt([this.#size], -(2n ** 62n), 2n ** 62n);
    this.state = running(
      name,
      () => new Variable(seed === undefined ? fresh() : this.#stateOf(seed), { name: "StateVar" }),
    );
  }

  /** Draws from a normal distribution. */
  normal<D extends FloatDType = "float32">(shape: Sizes, options: NormalOptions<D> = {}): Tensor<D> {
    return running(
      "Generator.normal",
      () => drawNormal(this.#sampler(shape).normal, options),
      options,
      NORMAL,
    );
  }

  /** Draws from a normal distribution, with nothing over two standard deviations from the mean. */
  truncatedNormal<D extends FloatDType = "float32">(shape: Sizes, options: NormalOptions<D> = {}): Tensor<D> {
    const body = () => drawNormal(this.#sampler(shape).truncatedNormal, options);
    return running("Generator.truncatedNormal", body, options, NORMAL);
  }

  /** Draws evenly from `minval` up to, but not including, `maxval`. */
  uniform<D extends FloatDType | IndexDType = "float32">(
    shape: Sizes,
    options: UniformOptions<D> = {},
  ): Tensor<D> {
    const body = () => drawUniform(this.#sampler(shape), options);
    return running("Generator.uniform", body, options, ["minval", "maxval", "dtype"]);
  }

  /** Draws integers over all of their dtype's range. */
  uniformFullInt<D extends IndexDType | "uint32" | "uint64" = "uint64">(
    shape: Sizes,
    options: { dtype?: D } = {},
  ): Tensor<D> {
    const body = () => this.#sampler(shape).bits(options.dtype ?? "uint64");
    return running("Generator.uniformFullInt", body, options, ["dtype"]);
  }

  /** Draws the number of successes in `counts` trials, each with a chance of `probs`. */
  binomial<D extends FloatDType | IndexDType = "int32">(
    shape: Sizes,
    counts: Input,
    probs: Input,
    options: { dtype?: D } = {},
  ): Tensor<D> {
    const { dtype = "int32" } = options;
    const body = () =>
      raw.StatefulRandomBinomial(this.state, this.#alg, integersOf(shape), ...tensorsOf([counts, probs]), {
        dtype,
      });
    return running("Generator.binomial", body, options, ["dtype"]);
  }

  /** Seeds for the stateless functions: a column for each. */
  makeSeeds(count: Size = 1, ...extra: []): Tensor<"int64"> {
    refuseStray("run Generator.makeSeeds", [count], extra);
    return running("Generator.makeSeeds", () => {
      const keys = this.#sampler([count]).bits("int64");
      return raw.Pack([keys, raw.ZerosLike(keys)]);
    });
  }

  /** New generators that are independent of each other, and of this one. */
  split(count = 1, ...extra: []): Generator[] {
    refuseStray("run Generator.split", [count], extra);
    return running("Generator.split", () => {
      const keys = this.#sampler([count]).bits("int64");
      return axesOf(count).map((i) => new Generator(keys.slice(`${i}:${i + 1}`), { alg: this.algorithm }));
    });
  }

  /** Starts again from a seed, or from a saved `state`. */
  reset(seed: Size | Sizes, ...extra: []): void {
    refuseStray("run Generator.reset", [seed], extra);
    running("Generator.reset", () => void this.state.assign(this.#stateOf(seed) as Tensor<"int64">));
  }

  /** Moves on as if `count` numbers had been drawn. */
  skip(count: Size, ...extra: []): void {
    refuseStray("run Generator.skip", [count], extra);
    running("Generator.skip", () => void this.#skip(integersOf(count, "int64")));
  }

  /** Its one Variable, under the name that Python's checkpoints give it. */
  namedVariables(): Map<string, Variable> {
    return new Map([["_state_var", this.state]]);
  }

  /** Frees its state. */
  dispose(): void {
    this.state.dispose();
  }

  [Symbol.dispose](): void {
    this.dispose();
  }

  get #size(): number {
    return this.#alg === THREEFRY ? 2 : 3;
  }

  /** An integer fills the state from its lowest bits. A list fills the state's end, so that one word is a key. */
  #stateOf(seed: unknown): Tensor {
    const word = (value: unknown, at = 0): bigint =>
      typeof value === "bigint" || Number.isInteger(value)
        ? BigInt.asIntN(64, BigInt(value as number) >> BigInt(64 * at))
        : refuse(`the seed must be made of integers, not ${show(value)}`);
    if (typeof seed !== "object") return tensorOf(axesOf(this.#size).map((at) => word(seed, at)));
    const isPlain = Array.isArray(seed) && !seed.some((item) => item instanceof Operand);
    const words = castTo(integersOf(isPlain ? seed.map((item) => word(item)) : seed), "int64");
    const leading = raw.Reshape(words, [-1]).slice(`:${this.#size}`);
    return raw.ConcatV2([new Array(this.#size).fill(0), leading], 0).slice(`-${this.#size}:`);
  }

  /** Gives the state from before. */
  #skip(count: Tensor): Tensor {
    return raw.RngReadAndSkip(this.state, this.#alg, castTo(count, "uint64"));
  }

  #sampler(shape: Sizes): Required<Sampler> {
    const sizes = integersOf(shape);
    return counterSampler(sizes, () => {
      const state = raw.Bitcast(this.#skip(castTo(sizes, "int64").prod()), { type: "uint64" });
      const last = this.#size - 1;
      return [state.slice(`${last}:${last + 1}`), state.slice(`:${last}`), this.#alg];
    });
  }
}
