/** Attention that compares its inputs as they are, with no heads and no projections. */
import { checkChoice, checkFlag } from "../../base/options.ts";
import type { Input } from "../../ops/types.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { BaseLayer } from "../base/base_layer.ts";
import { asMask, checkInput, staticSize } from "../base/inputs.ts";
import { partSeed, type Seed } from "../base/seeds.ts";
import type { Floats, LayerOptions, Weight } from "../base/types.ts";
import { inputSize } from "../base/weight_slot.ts";
import { checkRate, Dropout } from "../core/dropout.ts";
import { CONTEXT_INPUTS, type ContextInputs } from "./options.ts";
import { allOf, inReach, type WithScores, weightsOf } from "./scores.ts";

/** The options of a new AdditiveAttention. */
export interface AdditiveAttentionOptions extends LayerOptions {
  /** Whether it learns a scale for its scores. By default, true for AdditiveAttention and false for Attention. */
  useScale?: boolean;
  /** Whether a position sees only itself and those before it. By default, false. */
  causal?: boolean;
  /** The rate at which training drops attention weights. By default, 0. */
  dropout?: number;
  seed?: Seed;
}

/** The options of a new Attention. */
export interface DotAttentionOptions extends AdditiveAttentionOptions {
  /** A score is a dot product, by default, or with "concat" a multiple of the sum of `tanh(query + key)`. */
  scoreMode?: "dot" | "concat";
}

export abstract class SingleHeadAttention extends BaseLayer<Input, Floats, ContextInputs> {
  readonly scale: Weight | undefined;
  readonly dropout: Dropout | undefined;
  readonly #causal: boolean;

  protected constructor(options: AdditiveAttentionOptions, known: string[]) {
    super(options, ["useScale", "causal", "dropout", "seed", ...known], { inputs: CONTEXT_INPUTS });
    const { attempt } = this;
    const rate = checkRate(attempt, options.dropout ?? 0);
    checkFlag(attempt, "useScale", options.useScale ?? false);
    this.#causal = checkFlag(attempt, "causal", options.causal ?? false);
    this.dropout = rate > 0 ? new Dropout(rate, { seed: partSeed(attempt, options.seed, 1) }) : undefined;
  }

  /** What `forward` gives, and the weights, [batch, queries, keys], before dropout. */
  forwardWithScores(x: Input, options: ContextInputs = {}): WithScores & Disposable {
    return this.invoke(x, options, (x, options) => this.#attend(x, options)) as never;
  }

  /** [..., queries, keys] */
  protected abstract score(queries: Tensor, keys: Tensor): Tensor;

  protected scaled(x: Tensor): Tensor {
    return this.scale ? x.mul(this.read(this.scale)) : x;
  }

  protected override accept(x: Input): Tensor {
    return this.floats(x, ["...", "queries", this.scale?.shape[0] ?? "features"]);
  }

  protected call(x: Tensor, options: ContextInputs): Tensor {
    return this.#attend(x, options).output;
  }

  protected override outputMask(
    _: Input,
    mask: Tensor | undefined,
    options: ContextInputs,
  ): Tensor | undefined {
    if (options.queryMask !== undefined) return this.acceptMask(options.queryMask);
    return options.context === undefined ? mask : undefined;
  }

  #attend(x: Tensor, options: ContextInputs): { output: Tensor; scores: Tensor } {
    const { name } = this.constructor;
    const causal = checkFlag(`run ${name}`, "causal", options.causal ?? this.#causal);
    const values = this.floats(options.context ?? x, ["...", "keys", "features"], "context");
    const keys = this.floats(
      options.key ?? values,
      ["...", staticSize(values, -2), staticSize(x, -1)],
      "key",
    );
    const maskOf = (label: "mask" | "queryMask", of: Tensor): Tensor | undefined =>
      options[label] === undefined
        ? undefined
        : checkInput(name, asMask(name, options[label]), {
            name: label,
            dtype: "bool",
            shape: ["...", staticSize(of, -2)],
          });
    const logits = this.score(x, keys);
    const visible = allOf([inReach(logits, { causal }), maskOf("mask", values)?.expandDims(-2)]);
    const scores = weightsOf(logits, visible, "uniform");
    const output = (this.dropout?.forward(scores, { training: options.training }) ?? scores).matMul(values);
    const isReal = maskOf("queryMask", x);
    return { output: isReal ? output.where(isReal.expandDims(-1), 0) : output, scores };
  }
}

/** [..., queries, keys, size] */
const pairSums = (queries: Tensor, keys: Tensor): Tensor => queries.expandDims(-2).add(keys.expandDims(-3));

/**
 * Luong's attention: each query of [batch, queries, size] mixes the rows of a context by its products with them.
 *
 * @example
 * ```ts
 * new tf.nn.Attention().forward(tf.ones([2, 5, 8]), { context: tf.ones([2, 7, 8]) }).shape; // [2, 5, 8]
 * ```
 */
export class Attention extends SingleHeadAttention {
  readonly concatScoreWeight: Weight | undefined;

  constructor(options: DotAttentionOptions = {}) {
    super(options, ["scoreMode"]);
    const mode = checkChoice(this.attempt, "scoreMode", options.scoreMode ?? "dot", ["dot", "concat"]);
    if (options.useScale) this.addWeight("scale", { shape: [], initializer: "ones" });
    if (mode === "concat") this.addWeight("concatScoreWeight", { shape: [], initializer: "ones" });
  }

  protected score(queries: Tensor, keys: Tensor): Tensor {
    if (!this.concatScoreWeight) return this.scaled(queries.matMul(keys, { transposeB: true }));
    return this.scaled(pairSums(queries, keys)).tanh().sum(-1).mul(this.read(this.concatScoreWeight));
  }
}

/** Bahdanau's attention: as `Attention`, but a score is the sum of `scale * tanh(query + key)`. */
export class AdditiveAttention extends SingleHeadAttention {
  constructor(options: AdditiveAttentionOptions = {}) {
    super(options, []);
    if (options.useScale ?? true) this.addWeight("scale", { shape: [inputSize(-1)], seed: options.seed });
  }

  protected score(queries: Tensor, keys: Tensor): Tensor {
    return this.scaled(pairSums(queries, keys).tanh()).sum(-1);
  }
}
