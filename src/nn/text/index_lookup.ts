import { invalid } from "../../../ffi/error.ts";
import { show } from "../../../meta/show.ts";
import { checkChoice, checkFlag, checkInteger, checkOptions, refuseStray } from "../../base/options.ts";
import { ensure } from "../../library/composite/checks.ts";
import { running } from "../../library/composite/running.ts";
import { SparseTensor } from "../../library/composite/sparse_tensor.ts";
import { refuse } from "../../library/define.ts";
import { MutableTable } from "../../library/lookup/mutable_table.ts";
import { tensorOf } from "../../library/operands.ts";
import { castTo } from "../../ops/cast.ts";
import { raw } from "../../ops/raw.ts";
import { eagerly } from "../../ops/state.ts";
import type { Input } from "../../ops/types.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { type AdaptData, type Features, forEachBatch } from "../base/adapt.ts";
import { bucketsOf, type Salt, saltOf } from "./buckets.ts";
import { Encoder } from "./encoder.ts";
import { type AnyTensor, type EncodingOptions, encode, featuresOf, mapValues } from "./encoding.ts";
import { TokenCounts } from "./token_counts.ts";
import { asTokens, checkDistinct, type TokenDType, vocabularyOf } from "./tokens.ts";

/** Tokens in the order of their ids, with or without the special ones in front, or a file with one on each line. */
export type Vocabulary<Token> = readonly Token[] | Tensor | string | URL;

/** What the layers that have a vocabulary share. */
export interface VocabularyLayerOptions<Token> extends EncodingOptions {
  /** Without it, call `adapt`, or restore a checkpoint. */
  vocabulary?: Vocabulary<Token>;
  /** For "tf_idf": a weight for each token of `vocabulary`. */
  idfWeights?: Input;
  /** The most ids that there may be, the special ones included. */
  maxTokens?: number;
  /** Whether vectors have `maxTokens` places, however small the vocabulary is. By default, false. */
  padToMaxTokens?: boolean;
}

/** The options of a new StringLookup or IntegerLookup. */
export interface LookupOptions<Token> extends VocabularyLayerOptions<Token> {
  /** How many ids unknown tokens are spread over. By default, 1. With 0, an unknown token is an error. */
  numOovIndices?: number;
  /** The token that stands for padding. Its id is 0, and vectors leave it out. By default, none. */
  maskToken?: Token | null;
  /** What stands for unknown tokens in the vocabulary. By default, "[UNK]" or -1. */
  oovToken?: Token;
  /** Whether it maps ids to tokens. By default, false. */
  invert?: boolean;
  /** Changes the hash that spreads unknown tokens. */
  salt?: Salt;
}

export const VOCABULARY_OPTIONS = ["vocabulary", "idfWeights", "maxTokens", "padToMaxTokens"];
export const LOOKUP_OPTIONS = [
  ...VOCABULARY_OPTIONS,
  "numOovIndices",
  "maskToken",
  "oovToken",
  "invert",
  "salt",
];

interface Kind<Token> {
  /** The names of its options. */
  readonly known: readonly string[];
  readonly dtype: TokenDType;
  readonly oovToken: Token;
  /** Whether unknown tokens are spread by a hash, and not by their remainder. */
  readonly hashes: boolean;
}

/** Gives each token an id: first that of the mask token, then those for unknown tokens, then the vocabulary's. */
export abstract class IndexLookup<Given, Token, Out> extends Encoder<Features, Out> {
  /** The vocabulary without its special tokens. A checkpoint holds it. */
  protected readonly table: MutableTable;
  /** For "tf_idf": the weight of each id. */
  protected readonly idfWeights: MutableTable | undefined;
  readonly #kind: Kind<Given>;
  readonly #invert: boolean;
  readonly #maskToken: Given | undefined;
  readonly #oovToken: Given;
  readonly #oovCount: number;
  readonly #firstOovId: number;
  readonly #firstId: number;
  readonly #maxTokens: number | undefined;
  readonly #isPadded: boolean;
  readonly #salt: number[] | undefined;

  protected constructor(kind: Kind<Given>, options: LookupOptions<Given>) {
    const modes = ["int", "one_hot", "multi_hot", "count", "tf_idf"] as const;
    super(options, { known: kind.known, modes, inputDtype: options?.invert ? "int64" : kind.dtype });
    const { attempt } = this;
    const { maxTokens, vocabulary, idfWeights } = options;
    this.#kind = kind;
    const { outputMode } = this.encoding;
    this.#invert = checkFlag(attempt, "invert", options.invert ?? false);
    if (this.#invert) checkChoice(attempt, "with invert, outputMode", outputMode, ["int"]);
    this.#maskToken = options.maskToken ?? undefined;
    this.#oovToken = options.oovToken ?? kind.oovToken;
    this.#oovCount = checkInteger(attempt, "numOovIndices", options.numOovIndices ?? 1);
    this.#firstOovId = this.#maskToken !== undefined && outputMode === "int" ? 1 : 0;
    this.#firstId = this.#firstOovId + this.#oovCount;
    this.#maxTokens =
      maxTokens === undefined
        ? undefined
        : checkInteger(attempt, "maxTokens", maxTokens, [this.#firstId + 1]);
    this.#isPadded = checkFlag(attempt, "padToMaxTokens", options.padToMaxTokens ?? false);
    this.#salt = saltOf(attempt, options.salt);
    if (this.#isPadded && maxTokens === undefined)
      throw invalid(`Cannot ${attempt}: padToMaxTokens needs maxTokens`);
    if (idfWeights !== undefined && vocabulary === undefined)
      throw invalid(`Cannot ${attempt}: idfWeights need a vocabulary`);
    this.#now("constructor", () => this.#reserved().dispose());

    this.table = this.#invert
      ? new MutableTable("int64", kind.dtype, { default: this.#oovToken as Input })
      : new MutableTable(kind.dtype, "int64");
    this.idfWeights =
      outputMode === "tf_idf" ? new MutableTable("int64", "float32", { default: 0 }) : undefined;
    try {
      if (vocabulary !== undefined) this.setVocabulary(vocabulary, { idfWeights });
    } catch (error) {
      this.dispose();
      throw error;
    }
  }

  /** How many ids there are, the special ones included. */
  get vocabularySize(): number {
    return this.#firstId + this.#now("vocabularySize", () => Number(this.table.size().item()));
  }

  /** The tokens in the order of their ids. */
  getVocabulary(options: { includeSpecialTokens?: boolean } = {}): Token[] {
    checkOptions(`read the vocabulary of ${this.constructor.name}`, options, ["includeSpecialTokens"]);
    return this.#now("getVocabulary", () => {
      const [keys, values] = this.table.export();
      const [tokens, ids] = this.#invert ? [values, keys] : [keys, values];
      const own = tokens.gather(ids.argSort());
      return (
        (options.includeSpecialTokens ?? true) ? raw.ConcatV2([this.#special(), own], 0) : own
      ).toArray() as Token[];
    });
  }

  /** Replaces the vocabulary. "tf_idf" needs `idfWeights` too, one for each token. */
  setVocabulary(vocabulary: Vocabulary<Given>, options: { idfWeights?: Input } = {}): void {
    checkOptions(`set the vocabulary of ${this.constructor.name}`, options, ["idfWeights"]);
    this.#now("setVocabulary", () => {
      const given = vocabularyOf(vocabulary, this.#kind.dtype);
      const first = this.#firstId;
      const hasSpecial = given.size >= first && given.slice(`:${first}`).equal(this.#special()).all().item();
      const tokens = hasSpecial ? given.slice(`${first}:`) : given;
      checkDistinct(tokens);
      if (this.#maskToken !== undefined && tokens.equal(this.#token(this.#maskToken)).any().item())
        refuse(`the vocabulary has the mask token ${show(this.#maskToken)} among its own tokens`);
      if (first + tokens.size > (this.#maxTokens ?? Infinity))
        refuse(`the vocabulary makes ${first + tokens.size} ids, and maxTokens is ${this.#maxTokens}`);
      if ((options.idfWeights === undefined) !== (this.idfWeights === undefined))
        refuse(`idfWeights and the outputMode "tf_idf" go together`);
      const weights = this.idfWeights && castTo(tensorOf(options.idfWeights), "float32");
      // Keras stores the weights of a padded layer with their padding.
      const counts = [given.size, hasSpecial && this.#isPadded && this.#maxTokens];
      if (weights && (weights.rank !== 1 || !counts.includes(weights.size)))
        refuse(`there are ${given.size} tokens, and idfWeights has shape [${weights.shape.join(", ")}]`);
      this.#install(tokens, weights && (hasSpecial ? weights : this.#withOovWeights(weights)));
    });
  }

  /** Learns the vocabulary from data: its commonest tokens, in that order. */
  adapt(data: AdaptData, ...stray: []): this {
    const [{ name }, { dtype }] = [this.constructor, this.#kind];
    refuseStray(`adapt ${name}`, [data], stray);
    using counts = new TokenCounts(dtype, this.idfWeights !== undefined);
    forEachBatch(`adapt ${name}`, data, (batch) => counts.add(this.documentsOf(batch)));
    this.#now("adapt", () => {
      const tokens = counts.commonest(this.#maxTokens && this.#maxTokens - this.#firstId, this.#reserved());
      this.#install(tokens, this.idfWeights && this.#withOovWeights(counts.inverseFrequencies(tokens)));
    });
    return this;
  }

  protected encode(x: Features): AnyTensor {
    const size = this.vocabularySize;
    if (size === this.#firstId) {
      const problem = "it has no vocabulary. Give it one, call adapt, or restore a checkpoint";
      if (this.encoding.outputMode !== "int" && !this.#isPadded) refuse(problem);
      // The output's shape is known without one, so a trace may come first.
      ensure(this.table.size().greater(0), problem);
    }
    if (this.#invert)
      return mapValues(featuresOf(x, "int64"), (ids) => this.#tokensOf(asTokens(ids, "int64")));
    const ids = this.arrange(mapValues(this.tokenize(x), (tokens) => this.#idsOf(tokens)));
    const depth = this.#isPadded ? this.#maxTokens! : size;
    return encode(ids, { ...this.encoding, depth, weights: this.idfWeights?.lookup(ids as SparseTensor) });
  }

  /** The tokens of an input. */
  protected tokenize(x: unknown): AnyTensor {
    const { dtype } = this.#kind;
    return mapValues(featuresOf(x, dtype), (values) => asTokens(values, dtype));
  }

  /** Gives the ids their final shape. */
  protected arrange(ids: AnyTensor): AnyTensor {
    return ids;
  }

  /** The tokens of a batch that `adapt` reads. In a plain list, each is a document. */
  protected documentsOf(batch: unknown): AnyTensor {
    const tokens = this.tokenize(batch);
    return tokens.rank === 1 && !(tokens instanceof SparseTensor) ? (tokens as Tensor).expandDims(1) : tokens;
  }

  #idsOf(tokens: Tensor): Tensor {
    const found = this.table.lookup(tokens);
    const isMasked = this.#maskToken === undefined ? undefined : tokens.equal(this.#token(this.#maskToken));
    const isUnknown = isMasked ? found.less(0).logicalAnd(isMasked.logicalNot()) : found.less(0);
    if (this.#oovCount === 0) {
      const unknown = raw.GatherNd(tokens.reshape([-1]), raw.Where(isUnknown.reshape([-1])));
      raw.Assert(isUnknown.any().logicalNot(), [
        `With numOovIndices 0, ${this.constructor.name} has no id for`,
        unknown,
      ]);
    }
    const ids = raw.SelectV2(isUnknown, this.#oovIds(tokens), found);
    // Elsewhere the mask token keeps the -1 of a missing key, which has no place in a vector.
    return isMasked && this.#firstOovId === 1 ? raw.SelectV2(isMasked, 0n, ids) : ids;
  }

  #oovIds(tokens: Tensor): Tensor | bigint {
    if (this.#oovCount <= 1) return BigInt(this.#firstOovId);
    const buckets = this.#kind.hashes
      ? bucketsOf(tokens, this.#oovCount, this.#salt)
      : raw.FloorMod(tokens, this.#oovCount);
    return buckets.add(this.#firstOovId);
  }

  #tokensOf(ids: Tensor): Tensor {
    const tokens = this.table.lookup(ids);
    return this.#maskToken === undefined
      ? tokens
      : raw.SelectV2(ids.equal(0), this.#token(this.#maskToken), tokens);
  }

  #install(tokens: Tensor, idfWeights: Tensor | undefined): void {
    if (tokens.size === 0) refuse("there are no tokens for its vocabulary");
    const range = (from: number, count: number) => raw.Range(from, from + count, 1, { Tidx: "int64" });
    const ids = range(this.#firstId, tokens.size);
    if (this.#invert) this.table.import(ids, tokens);
    else this.table.import(tokens, ids);
    if (idfWeights) this.idfWeights!.import(range(0, idfWeights.size), idfWeights as Tensor<"float32">);
  }

  /** An unknown token weighs as much as the mean of the known ones. */
  #withOovWeights(weights: Tensor): Tensor {
    return raw.ConcatV2([raw.Fill([this.#firstId], weights.mean()), weights], 0);
  }

  /** The tokens of the ids before the vocabulary's. */
  #special(): Tensor {
    const tokens = [
      ...Array(this.#firstOovId).fill(this.#maskToken),
      ...Array(this.#oovCount).fill(this.#oovToken),
    ];
    return vocabularyOf(tokens, this.#kind.dtype);
  }

  /** The tokens that `adapt` does not learn. */
  #reserved(): Tensor {
    return vocabularyOf([this.#oovToken, this.#maskToken ?? this.#oovToken], this.#kind.dtype);
  }

  #token(token: Given): Tensor {
    return tensorOf(token, this.#kind.dtype);
  }

  /** Runs at once, even while a function is traced. */
  #now<T>(method: string, body: () => T): T {
    return eagerly(() => running(`${this.constructor.name}.${method}`, body));
  }
}
