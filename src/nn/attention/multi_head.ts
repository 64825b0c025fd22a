import { withInputSize } from "../base/options.ts";
import { HeadedAttention } from "./heads.ts";
import type { AttentionOptions } from "./options.ts";

/**
 * Scaled dot-product attention over [batch, queries, size], in several heads. Its kernels have Keras's shapes,
 * such as [size, heads, keyDim]. Given the `size`, it makes them at once, as matrices.
 *
 * @example
 * ```ts
 * using attention = new tf.nn.MultiHeadAttention(4, { keyDim: 8 });
 * attention.forward(tf.ones([2, 5, 16]), { causal: true }).shape; // [2, 5, 16]
 * ```
 */
export class MultiHeadAttention extends HeadedAttention {
  constructor(heads: number, options?: AttentionOptions);
  constructor(size: number, heads: number, options?: AttentionOptions);
  constructor(...args: unknown[]) {
    const [size, [heads], options] = withInputSize<AttentionOptions>("create MultiHeadAttention", args, 1);
    super({ size, heads: heads!, keyValueHeads: heads! }, options);
  }
}

/**
 * Multi-head attention in which groups of heads share their keys and values, so that its cache is smaller.
 *
 * @example
 * ```ts
 * using attention = new tf.nn.GroupQueryAttention(8, 2, { keyDim: 4 });
 * attention.forward(tf.ones([2, 5, 16])).shape; // [2, 5, 16]
 * ```
 */
export class GroupQueryAttention extends HeadedAttention {
  constructor(heads: number, keyValueHeads: number, options: AttentionOptions = {}) {
    super({ size: undefined, heads, keyValueHeads }, options);
  }
}
