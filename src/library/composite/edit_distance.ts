import { raw } from "../../ops/raw.ts";
import { define } from "../define.ts";
import { sparseParts } from "../sparse/operands.ts";
import type { DType, Tensor } from "../types.ts";
import { RaggedTensor } from "./ragged_tensor.ts";
import type { SparseTensor } from "./sparse_tensor.ts";

type Sequences<D extends DType> = SparseTensor<D> | RaggedTensor<D>;

/**
 * The Levenshtein distance between sequences along the last axis. Unless `normalize` is false, it is divided
 * by the length of `truth`.
 *
 * @example
 * ```ts
 * tf.editDistance(tf.strings.bytesSplit(["kitten"]), tf.strings.bytesSplit(["sitting"]), { normalize: false });
 * ```
 */
export const editDistance: <D extends DType>(
  hypothesis: Sequences<D>,
  truth: Sequences<D>,
  options?: { normalize?: boolean },
) => Tensor<"float32"> = define("editDistance", ["normalize"], (hypothesis, truth, options = {}) => {
  const parts = (x: unknown, name: string) => sparseParts(x instanceof RaggedTensor ? x.toSparse() : x, name);
  const { normalize = true } = options;
  return raw.EditDistance(...parts(hypothesis, "hypothesis"), ...parts(truth, "truth"), { normalize });
});
