import { invalid } from "../../ffi/error.ts";
import { checkInteger, checkOptions } from "../base/options.ts";
import { raw } from "../ops/raw.ts";
import type { Input } from "../ops/types.ts";
import { tidy } from "../tensor/scope.ts";
import type { Tensor } from "../tensor/tensor.ts";
import { Dense } from "./dense.ts";
import { checkRate, Dropout } from "./dropout.ts";
import { asMask, checkFlag, checkForward, checkInput, type Floats, type ForwardOptions } from "./layer.ts";
import { Module } from "./module.ts";
import { partSeed } from "./seeds.ts";
import { shapeFrom, sizeAt, staticSize } from "./shapes.ts";
import type { WeightOptions } from "./weights.ts";

/** The options of a new MultiHeadAttention. */
export interface AttentionOptions extends WeightOptions {
  /** The last size of the context. By default, the layer's size. */
  contextSize?: number;
  /** Whether a position sees only itself and those before it. By default, false. */
  causal?: boolean;
  /** The rate at which training drops attention weights. By default, 0. */
  dropout?: number;
  /** By default, true. */
  useBias?: boolean;
}

/** What attention takes besides its queries. */
export interface AttentionInputs extends ForwardOptions {
  /** [batch, keys, contextSize], the source of keys and values. By default, the input itself. */
  context?: Input;
  /** [batch, keys] or [batch, queries, keys], false where a key is to be ignored. */
  mask?: Input;
  /** Overrides the layer's own `causal`. */
  causal?: boolean;
}

const LAYER = "MultiHeadAttention";
/** Finite, since the softmax of a row of infinities is NaN. */
const HIDDEN_SCORE = -1e30;

/**
 * Scaled dot-product attention over [batch, queries, size], in heads of `size / heads` each.
 *
 * @example
 * ```ts
 * using attention = new tf.nn.MultiHeadAttention(16, 4);
 * attention.forward(tf.ones([2, 5, 16]), { causal: true }).shape; // [2, 5, 16]
 * ```
 */
export class MultiHeadAttention extends Module {
  readonly query: Dense;
  readonly key: Dense;
  readonly value: Dense;
  readonly output: Dense;
  readonly dropout: Dropout | undefined;
  readonly #size: number;
  readonly #heads: number;
  readonly #causal: boolean;

  constructor(size: number, heads: number, options: AttentionOptions = {}) {
    super();
    const attempt = `create ${LAYER}`;
    checkOptions(attempt, options, ["contextSize", "causal", "dropout", "useBias", "initializer", "seed"]);
    const { contextSize = size, causal = false, dropout = 0, useBias, initializer, seed } = options;
    this.#size = checkInteger(attempt, "size", size, [1]);
    this.#heads = checkInteger(attempt, "heads", heads, [1]);
    this.#causal = checkFlag(attempt, "causal", causal);
    checkInteger(attempt, "contextSize", contextSize, [1]);
    checkRate(attempt, dropout);
    if (size % heads !== 0)
      throw invalid(`Cannot ${attempt}: a size of ${size} does not divide among ${heads} heads`);
    const projection = (inputs: number, part: number): Dense =>
      new Dense(inputs, size, { useBias, initializer, seed: partSeed(attempt, seed, part) });
    this.query = projection(size, 0);
    this.key = projection(contextSize, 1);
    this.value = projection(contextSize, 2);
    this.output = projection(size, 3);
    this.dropout = dropout > 0 ? new Dropout(dropout, { seed: partSeed(attempt, seed, 4) }) : undefined;
  }

  forward(x: Input, options: AttentionInputs = {}): Floats {
    const training = checkForward(LAYER, options, ["context", "mask", "causal"]);
    const causal = checkFlag(`run ${LAYER}`, "causal", options.causal ?? this.#causal);
    return tidy(() => {
      const input = checkInput(LAYER, x, { shape: ["batch", "queries", this.#size] });
      const context = checkInput(LAYER, options.context ?? input, {
        name: "context",
        shape: [staticSize(input, 0), "keys", this.key.kernel.shape[0]!],
      });
      const visible = visibleKeys(input, context, { mask: options.mask, causal });

      const queries = this.#split(this.query.forward(input)).mul(Math.sqrt(this.#heads / this.#size));
      const scores = queries.matMul(this.#split(this.key.forward(context)), { transposeB: true });
      // A query that sees no key attends to nothing, where a softmax alone would spread it over all.
      const weights = visible
        ? scores.where(visible, HIDDEN_SCORE).softmax().where(visible, 0)
        : scores.softmax();
      const kept = this.dropout?.forward(weights, { training }) ?? weights;
      const mixed = raw.BatchMatMulV2(kept, this.#split(this.value.forward(context))).transpose([0, 2, 1, 3]);
      return this.output.forward(
        raw.Reshape(mixed, shapeFrom([sizeAt(input, 0), sizeAt(input, 1), this.#size])),
      );
    });
  }

  /** From [batch, time, size] to [batch, heads, time, size / heads]. */
  #split(x: Tensor): Tensor {
    const shape = shapeFrom([sizeAt(x, 0), sizeAt(x, 1), this.#heads, this.#size / this.#heads]);
    return raw.Reshape(x, shape).transpose([0, 2, 1, 3]);
  }
}

/** Which keys each query sees, broadcastable to [batch, heads, queries, keys]. Undefined if it sees all. */
function visibleKeys(input: Tensor, context: Tensor, { mask, causal }: AttentionInputs): Tensor | undefined {
  const positions = (x: Tensor): Tensor => raw.Range(0, sizeAt(x, 1), 1);
  const past = causal ? positions(input).expandDims(1).greaterEqual(positions(context)) : undefined;
  if (mask === undefined) return past;
  const given = asMask(LAYER, mask);
  const [batch, queries, keys] = [staticSize(input, 0), staticSize(input, 1), staticSize(context, 1)];
  const isPerQuery = given.rank === 3;
  const shape = isPerQuery ? [batch, queries, keys] : [batch, keys];
  const forAllHeads = checkInput(LAYER, given, { name: "mask", dtype: "bool", shape }).expandDims(1);
  const allowed = isPerQuery ? forAllHeads : forAllHeads.expandDims(1);
  return past ? raw.LogicalAnd(allowed, past) : allowed;
}
