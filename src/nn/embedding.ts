import { checkInteger, checkOptions } from "../base/options.ts";
import type { Input } from "../ops/types.ts";
import { tidy } from "../tensor/scope.ts";
import { asIndices } from "./indices.ts";
import { checkForward, type Floats, type ForwardOptions } from "./layer.ts";
import { Module } from "./module.ts";
import { createWeight, type Weight, type WeightOptions } from "./weights.ts";

/**
 * Looks up a vector for each integer id: from [...] to [..., size]. Its gradient is sparse.
 *
 * @example
 * ```ts
 * using embedding = new tf.nn.Embedding(1000, 16);
 * embedding.forward([[4, 20, 7]]).shape; // [1, 3, 16]
 * ```
 */
export class Embedding extends Module {
  /** [count, size] */
  readonly embeddings: Weight;

  constructor(count: number, size: number, options: WeightOptions = {}) {
    super();
    const attempt = "create Embedding";
    checkOptions(attempt, options, ["initializer", "seed"]);
    const { initializer = "uniform", seed } = options;
    const shape = [checkInteger(attempt, "count", count, [1]), checkInteger(attempt, "size", size, [1])];
    this.embeddings = createWeight(attempt, { name: "embeddings", shape, initializer, seed });
  }

  forward(ids: Input, options: ForwardOptions = {}): Floats {
    checkForward("Embedding", options);
    return tidy(() => this.embeddings.sparseRead(asIndices("run Embedding", "ids", ids)));
  }
}
