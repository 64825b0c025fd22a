import { invalid } from "../../ffi/error.ts";
import { show } from "../../meta/show.ts";
import { checkOptions } from "../base/options.ts";
import { dropout } from "../library/random/released.ts";
import { raw } from "../ops/raw.ts";
import { eagerly } from "../ops/state.ts";
import type { Input } from "../ops/types.ts";
import { asTensor } from "../tensor/convert.ts";
import { tidy } from "../tensor/scope.ts";
import type { Tensor } from "../tensor/tensor.ts";
import { Variable } from "../variable/variable.ts";
import { checkForward, type Floats, type ForwardOptions } from "./layer.ts";
import { Module } from "./module.ts";
import { type Seed, seedPair } from "./seeds.ts";

/**
 * In training, sets each element to zero with probability `rate` and scales up the rest.
 *
 * @example
 * ```ts
 * using dropout = new tf.nn.Dropout(0.5);
 * dropout.forward([1, 1, 1, 1], { training: true }); // each is 0 or 2
 * ```
 */
export class Dropout extends Module {
  /** A key and the count of masks drawn. They fix the next mask, so a checkpoint resumes the series. */
  readonly state: Variable<"int64">;
  readonly #rate: number;

  constructor(rate: number, options: { seed?: Seed } = {}) {
    super();
    const attempt = "create Dropout";
    checkOptions(attempt, options, ["seed"]);
    this.#rate = checkRate(attempt, rate);
    const seed = seedPair(attempt, options.seed).map(BigInt);
    using key = eagerly(
      () => raw.StatelessRandomUniformFullInt([], seed, { dtype: "int32" }) as Tensor<"int32">,
    );
    this.state = new Variable([BigInt(key.item()), 0n], { name: "state", dtype: "int64", trainable: false });
  }

  forward(x: Input, options: ForwardOptions = {}): Floats {
    const training = checkForward("Dropout", options);
    return tidy(() => {
      const input = asTensor(x, "run Dropout", "float32");
      if (!training || this.#rate === 0) return raw.Identity(input);
      // XLA takes only int32 seeds.
      const output = dropout(input, this.#rate, { seed: raw.Cast(this.state, { DstT: "int32" }) });
      this.state.assignAdd([0n, 1n]);
      return output;
    }) as Floats;
  }
}

export function checkRate(attempt: string, rate: unknown): number {
  if (typeof rate === "number" && rate >= 0 && rate < 1) return rate;
  throw invalid(`Cannot ${attempt}: the dropout rate must be at least 0 and below 1, not ${show(rate)}`);
}
