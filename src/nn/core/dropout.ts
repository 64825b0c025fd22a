import { cannot } from "../../../ffi/error.ts";
import { show } from "../../../meta/show.ts";
import { checkInteger } from "../../base/options.ts";
import type { Int } from "../../graph/sizes.ts";
import { dropout } from "../../library/random/released.ts";
import { raw } from "../../ops/raw.ts";
import type { Input } from "../../ops/types.ts";
import { Operand } from "../../tensor/operand.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import type { Variable } from "../../variable/variable.ts";
import { rankOf, refuseInput } from "../base/axes.ts";
import { BaseLayer } from "../base/base_layer.ts";
import { nextSeed, randomState, type Seed } from "../base/seeds.ts";
import type { LayerInputs, LayerOptions } from "../base/types.ts";

/** The options of every layer that draws random numbers as it runs. */
export interface NoiseOptions extends LayerOptions {
  /** The same seed gives the same draws. Without one, they follow `tf.setRandomSeed`. */
  seed?: Seed;
}

/** The options of a new Dropout. */
export interface DropoutOptions extends NoiseOptions {
  /** The shape of the mask, with null for a size of the input. Along a size of 1, all are dropped together. */
  noiseShape?: readonly (number | null)[] | null;
}

/** A layer that disturbs its input in training, and else gives it back. */
export abstract class Noise extends BaseLayer {
  /** A key and the count of draws. They fix the next draw, so a checkpoint resumes the series. */
  readonly state: Variable<"int64">;
  readonly #amount: number;

  constructor(amount: (attempt: string) => number, options: NoiseOptions, known: readonly string[] = []) {
    super(options, ["seed", ...known], { keepsMask: true });
    this.#amount = amount(this.attempt);
    this.state = randomState(this.attempt, options.seed);
  }

  protected abstract disturb(x: Tensor, amount: number, seed: Tensor): Tensor;

  protected override accept(x: Input): Tensor {
    return x instanceof Operand ? this.elements(x) : this.floats(x);
  }

  protected call(x: Tensor, { training }: LayerInputs): Tensor {
    return training && this.#amount > 0
      ? this.disturb(x, this.#amount, nextSeed(this.state))
      : raw.Identity(x);
  }
}

/**
 * In training, sets each element to zero with probability `rate` and scales up the rest.
 *
 * @example
 * ```ts
 * using dropout = new tf.nn.Dropout(0.5);
 * dropout.forward([1, 1, 1, 1], { training: true }); // each is 0 or 2
 * ```
 */
export class Dropout extends Noise {
  readonly #noiseShape: (number | null)[] | undefined;

  constructor(rate: number, options: DropoutOptions = {}) {
    const noiseShape = checkNoiseShape(`create ${new.target.name}`, options?.noiseShape);
    super((attempt) => checkRate(attempt, rate), options, ["noiseShape"]);
    this.#noiseShape = noiseShape;
  }

  protected disturb(x: Tensor, rate: number, seed: Tensor): Tensor {
    return dropout(x, rate, { seed, noiseShape: this.maskShape(x) });
  }

  protected maskShape(x: Tensor): Tensor {
    const shape = this.#noiseShape;
    if (!shape) return raw.Shape(x);
    if (shape.length > rankOf(x)) refuseInput(x, `with fewer axes than the noiseShape ${show(shape)}`);
    return raw.Pack(
      shape.map((size, at): Int => size ?? x.dim(at - shape.length)),
      { T: "int32" },
    );
  }
}

function checkNoiseShape(attempt: string, shape: unknown): (number | null)[] | undefined {
  if (shape == null) return undefined;
  if (!Array.isArray(shape) || shape.length === 0)
    throw cannot(attempt, `noiseShape must be an array of sizes, not ${show(shape)}`);
  return shape.map((size) =>
    size === null ? null : checkInteger(attempt, "each size of noiseShape", size, [1]),
  );
}

export function checkRate(attempt: string, rate: unknown): number {
  if (typeof rate === "number" && rate >= 0 && rate < 1) return rate;
  throw cannot(attempt, `the dropout rate must be at least 0 and below 1, not ${show(rate)}`);
}
