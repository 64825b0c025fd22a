import { cannot } from "../../../ffi/error.ts";
import { show } from "../../../meta/show.ts";
import { checkFlag, checkInteger } from "../../base/options.ts";
import { dimsOf, type Int, times } from "../../graph/sizes.ts";
import { raw } from "../../ops/raw.ts";
import type { Input } from "../../ops/types.ts";
import { partialShapeOf, type Tensor } from "../../tensor/tensor.ts";
import { elementCount } from "../../tensor/values.ts";
import { BaseLayer } from "../base/base_layer.ts";
import { asMask, checkInput, staticSize } from "../base/inputs.ts";
import { partSeed } from "../base/seeds.ts";
import type { Floats } from "../base/types.ts";
import { inputSize } from "../base/weight_slot.ts";
import { Dense, type DenseOptions } from "../core/dense.ts";
import { Dropout } from "../core/dropout.ts";
import { AttendedAxes } from "./axes.ts";
import { APPEND, KeyValueCache, type Memory } from "./cache.ts";
import {
  ATTENTION_OPTIONS,
  type AttentionInputs,
  type AttentionOptions,
  CONTEXT_INPUTS,
  checkAttentionOptions,
  PROJECTION_OPTIONS,
} from "./options.ts";
import { Projection, type ProjectionAxes } from "./projection.ts";
import { allOf, causalWeightsOf, checkEmptyRows, inReach, type WithScores, weightsOf } from "./scores.ts";

interface Heads {
  /** The input's last size, where the constructor was told it. */
  readonly size: number | undefined;
  readonly heads: number;
  readonly keyValueHeads: number;
}

/** Scaled dot-product attention in several heads, which may share their keys and values. */
export abstract class HeadedAttention extends BaseLayer<Input, Floats, AttentionInputs> {
  readonly query: Dense;
  readonly key: Dense;
  readonly gate: Dense | undefined;
  readonly value: Dense;
  readonly output: Dense;
  readonly dropout: Dropout | undefined;
  readonly #heads: number;
  readonly #keyValueHeads: number;
  readonly #options: AttentionOptions;
  #size: number | undefined;

  protected constructor({ size, heads, keyValueHeads }: Heads, options: AttentionOptions) {
    super(options, ATTENTION_OPTIONS, { inputs: [...CONTEXT_INPUTS, "attentionMask", "cache", "emptyRows"] });
    const { attempt } = this;
    this.#heads = checkInteger(attempt, "heads", heads, [1]);
    this.#keyValueHeads = checkInteger(attempt, "keyValueHeads", keyValueHeads, [1]);
    if (heads % keyValueHeads !== 0)
      throw cannot(attempt, `${heads} heads do not divide among ${keyValueHeads} of keys and values`);
    this.#options = checkAttentionOptions(attempt, options);
    this.#size = size;
    const { contextSize = size, dropout = 0, useGate, seed, dtype, trainable } = options;
    const shared = Object.fromEntries(PROJECTION_OPTIONS.map((name) => [name, Reflect.get(options, name)]));
    const project = (part: number, inputs: number | undefined, axes: ProjectionAxes): Dense => {
      const own: DenseOptions = { ...shared, dtype, trainable, seed: partSeed(attempt, seed, part) };
      if (size === undefined) return new Projection(axes, own);
      return new Dense(axes.from ? elementCount(axes.from()) : inputs!, elementCount(axes.to()), own);
    };
    const found = () => [heads, this.#valueDim];
    this.query = project(0, size, { to: () => [heads, this.#keyDim] });
    this.key = project(1, contextSize, { to: () => [keyValueHeads, this.#keyDim] });
    this.gate = useGate ? project(5, size, { to: found }) : undefined;
    this.value = project(2, contextSize, { to: () => [keyValueHeads, this.#valueDim] });
    this.output = project(3, undefined, { from: found, to: () => this.#outputShape });
    this.dropout = dropout > 0 ? new Dropout(dropout, { seed: partSeed(attempt, seed, 4) }) : undefined;
  }

  /** What `forward` gives, and the weights, [batch, heads, queries, keys], before dropout. */
  forwardWithScores(x: Input, options: AttentionInputs = {}): WithScores & Disposable {
    return this.invoke(x, options, (x: Tensor, options) => {
      const { output, scores, shape } = this.#attend(x, options);
      return { output, scores: shape ? raw.Reshape(scores, shape) : scores };
    }) as never;
  }

  protected override accept(x: Input): Tensor {
    const rank = Math.max(this.floats(x).rank ?? 3, 3);
    const size = this.query.kernel?.shape[0];
    const input = this.floats(x, ["batch", ...Array(rank - 2).fill("queries"), size ?? "features"]);
    this.#size = size ?? inputSize(-1)(input, {});
    return input;
  }

  protected call(x: Tensor, options: AttentionInputs): Tensor {
    return this.#attend(x, options).output;
  }

  protected override outputMask(
    x: Input,
    mask: Tensor | undefined,
    options: AttentionInputs,
  ): Tensor | undefined {
    if (options.queryMask !== undefined) return this.acceptMask(options.queryMask);
    const isOfSteps = options.context === undefined && mask?.rank === this.floats(x).rank! - 1;
    return isOfSteps ? mask : undefined;
  }

  get #keyDim(): number {
    const dim = this.#options.keyDim ?? this.#size! / this.#heads;
    if (Number.isInteger(dim)) return dim;
    throw cannot(this.attempt, `a size of ${this.#size} does not divide among ${this.#heads} heads`);
  }

  get #valueDim(): number {
    return this.#options.valueDim ?? this.#keyDim;
  }

  get #outputShape(): number[] {
    return [this.#options.outputShape ?? this.#size!].flat();
  }

  #attend(x: Tensor, options: AttentionInputs): { output: Tensor; scores: Tensor; shape: Int[] | undefined } {
    const { name } = this.constructor;
    const { attentionAxes, slidingWindow: window } = this.#options;
    const emptyRows = checkEmptyRows(`run ${name}`, options.emptyRows ?? this.#options.emptyRows);
    const causal = checkFlag(`run ${name}`, "causal", options.causal ?? this.#options.causal ?? false);
    const axes = new AttendedAxes(
      x.shape.length,
      attentionAxes === undefined ? undefined : [attentionAxes].flat(),
    );
    const { context, key, mask, pairs, queryMask } = this.#sources(x, options);
    const [input, heads, groups] = [axes.fold(x), this.#heads, this.#keyValueHeads];

    const queries = split(this.query.forward(input), heads).mul(Math.sqrt(1 / this.#keyDim));
    const fresh: Memory = {
      keys: split(this.key.forward(axes.fold(key)), groups),
      values: split(this.value.forward(axes.fold(context)), groups),
      mask: mask && axes.fold(mask),
    };
    const memory = options.cache ? options.cache[APPEND](fresh) : { ...fresh, offset: 0 };
    const logits = this.#byGroup(queries, (rows) => rows.matMul(memory.keys, { transposeB: true }));
    const shape = axes.isPlain ? undefined : axes.scoresShape(x, context, heads);
    const masked = allOf([
      memory.mask?.expandDims(1).expandDims(1),
      queryMask && axes.fold(queryMask).expandDims(1).expandDims(3),
      ...pairs.map((each) => axes.foldPairs(each, shape ?? dimsOf(logits))),
    ]);
    const visible = allOf([inReach(logits, { causal, window, offset: memory.offset }), masked]);
    // Causality alone leaves no row empty.
    const scores =
      visible && !masked && !window
        ? causalWeightsOf(logits, visible)
        : weightsOf(logits, visible, emptyRows);
    const kept = this.dropout?.forward(scores, { training: options.training }) ?? scores;
    const mixed = this.#byGroup(kept, (rows) => rows.matMul(memory.values)).transpose([0, 2, 1, 3]);
    const found = raw.Reshape(mixed, [input.dim(0), input.dim(1), heads * this.#valueDim]);
    const output = axes.unfold(
      this.output.forward(this.gate ? found.mul(this.gate.forward(input).sigmoid()) : found),
      x,
    );
    const last = this.#outputShape;
    return {
      output: last.length > 1 ? raw.Reshape(output, [...dimsOf(output).slice(0, -1), ...last]) : output,
      scores,
      shape,
    };
  }

  /** The checked inputs. `pairs` are the masks that have axes for both queries and keys. */
  #sources(x: Tensor, options: AttentionInputs) {
    const { name } = this.constructor;
    const leading = (y: Tensor): number[] => partialShapeOf(y)!.slice(0, -1);
    const maskOf = (label: string, given: Input | undefined, shape: number[]): Tensor | undefined =>
      given === undefined
        ? undefined
        : checkInput(name, asMask(name, given), { name: label, dtype: "bool", shape });
    const { cache, attentionMask } = options;
    if (cache !== undefined && !(cache instanceof KeyValueCache))
      throw cannot(`run ${name}`, `its cache must be a KeyValueCache, not ${show(cache)}`);
    if (cache && x.rank !== 3)
      throw cannot(`run ${name}`, "with a cache, its input must be [batch, time, size]");
    const sizeFor = ({ kernel }: Dense) => kernel?.shape[0] ?? "features";
    const free = leading(x).map((size, axis) => (axis === 0 ? size : "keys"));
    const context = this.floats(options.context ?? x, [...free, sizeFor(this.value)], "context");
    const key = this.floats(options.key ?? context, [...leading(context), sizeFor(this.key)], "key");
    const isPerQuery = x.rank === 3 && (options.mask as Tensor | undefined)?.rank === 3;
    const keys = cache ? cache.capacity : staticSize(context, 1);
    const perQuery = isPerQuery ? maskOf("mask", options.mask, [...leading(x), keys]) : undefined;
    return {
      context,
      key,
      mask: isPerQuery ? undefined : maskOf("mask", options.mask, leading(context)),
      queryMask: maskOf("queryMask", options.queryMask, leading(x)),
      pairs: [perQuery, attentionMask === undefined ? undefined : asMask(name, attentionMask)].filter(
        (each) => each !== undefined,
      ),
    };
  }

  /** Heads that share keys and values have their rows stacked for `product`, so that those are not copied. */
  #byGroup(x: Tensor, product: (rows: Tensor) => Tensor): Tensor {
    const share = this.#heads / this.#keyValueHeads;
    if (share === 1) return product(x);
    const y = product(raw.Reshape(x, [x.dim(0), this.#keyValueHeads, times(share, x.dim(2)), x.dim(3)]));
    return raw.Reshape(y, [x.dim(0), this.#heads, x.dim(2), y.dim(3)]);
  }
}

/** From [batch, time, heads * size] to [batch, heads, time, size]. */
function split(x: Tensor, heads: number): Tensor {
  return raw.Reshape(x, [x.dim(0), x.dim(1), heads, staticSize(x, 2) / heads]).transpose([0, 2, 1, 3]);
}
