import type { DType } from "../../../meta/dtypes.ts";
import { checkFlag, checkInteger } from "../../base/options.ts";
import { RaggedTensor } from "../../library/composite/ragged_tensor.ts";
import { castTo } from "../../ops/cast.ts";
import type { Input } from "../../ops/types.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { BaseLayer } from "../base/base_layer.ts";
import { asIndices, raggedMask } from "../base/inputs.ts";
import { weightOptions } from "../base/options.ts";
import type { LayerOptions, Weight, WeightOptions, WeightRules } from "../base/types.ts";

/** The options of a new Embedding. */
export interface EmbeddingOptions extends LayerOptions, WeightOptions, WeightRules<"embeddings"> {
  /** Whether id 0 is padding, which later layers of a `Sequential` skip. By default, false. */
  maskZero?: boolean;
}

/**
 * Looks up a vector for each integer id: from [...] to [..., size]. Its gradient is sparse. Ragged ids are
 * padded, and the padding is masked.
 *
 * @example
 * ```ts
 * using embedding = new tf.nn.Embedding(1000, 16);
 * embedding.forward([[4, 20, 7]]).shape; // [1, 3, 16]
 * ```
 */
export class Embedding extends BaseLayer<Input | RaggedTensor> {
  /** [count, size] */
  readonly embeddings!: Weight;
  readonly #maskZero: boolean;

  constructor(count: number, size: number, options: EmbeddingOptions = {}) {
    super(options, ["maskZero", "initializer", "seed", ...weightOptions("embeddings")]);
    const { attempt } = this;
    const { initializer = "uniform", seed } = options;
    const shape = [checkInteger(attempt, "count", count, [1]), checkInteger(attempt, "size", size, [1])];
    this.#maskZero = checkFlag(attempt, "maskZero", options.maskZero ?? false);
    this.addWeight("embeddings", { shape, initializer, seed });
  }

  protected override get inputDtype(): DType {
    return "int64";
  }

  protected override accept(ids: Input | RaggedTensor): Tensor {
    return asIndices("run Embedding", "ids", ids instanceof RaggedTensor ? ids.toTensor() : ids);
  }

  protected call(ids: Tensor): Tensor {
    return castTo(this.embeddings.sparseRead(ids), this.computeDtype);
  }

  protected override outputMask(ids: Input | RaggedTensor): Tensor | undefined {
    if (this.#maskZero) return this.accept(ids).notEqual(0);
    return ids instanceof RaggedTensor ? raggedMask(ids) : undefined;
  }
}
