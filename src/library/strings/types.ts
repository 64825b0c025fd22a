import type { MaybeRagged, RaggedInput, RaggedTensor } from "../composite/ragged_tensor.ts";
import type { DType, Tensor } from "../types.ts";

/** Strings: one, an array, a tensor or a ragged tensor. A Uint8Array is one string's bytes. */
export type Text = RaggedInput<"string">;

/** A result that is ragged where its input is. */
export type Like<X, D extends DType> = X extends RaggedTensor ? RaggedTensor<D> : Tensor<D>;

/** A result with one more axis, which is ragged: so it is dense only for a single string. */
export type Pieces<X, D extends DType> = X extends string | Uint8Array
  ? Tensor<D>
  : X extends readonly unknown[] | RaggedTensor
    ? RaggedTensor<D>
    : MaybeRagged<D>;

/** What a position or a length counts. */
export type Unit = "BYTE" | "UTF8_CHAR";
