import { invalid } from "../../../ffi/error.ts";
import { showShape } from "../../../meta/show.ts";
import { checkFlag, checkInteger, checkOptions } from "../../base/options.ts";
import { minus } from "../../graph/sizes.ts";
import { type MaybeRagged, RaggedTensor } from "../../library/composite/ragged_tensor.ts";
import { flatValuesOf, isRagged, rankOf, withFlat } from "../../library/composite/rows.ts";
import { SparseTensor, withShape } from "../../library/composite/sparse_tensor.ts";
import { refuse } from "../../library/define.ts";
import { axesOf } from "../../library/operands.ts";
import { lower, ngrams, regexReplace, split, unicodeSplit } from "../../library/strings/mod.ts";
import { raw } from "../../ops/raw.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { functionOf } from "../base/options.ts";
import type { AnyTensor } from "./encoding.ts";
import { IndexLookup, VOCABULARY_OPTIONS, type VocabularyLayerOptions } from "./index_lookup.ts";

type Strings = Tensor<"string">;

/** The options of a new TextVectorization. */
export interface TextVectorizationOptions extends VocabularyLayerOptions<string> {
  /** How text is cleaned, if at all. By default, "lower_and_strip_punctuation". The names change only ASCII. */
  standardize?:
    | "lower_and_strip_punctuation"
    | "lower"
    | "strip_punctuation"
    | ((text: Strings) => Tensor)
    | null;
  /** How it is cut into tokens, if at all. By default, "whitespace". */
  split?: "whitespace" | "character" | ((text: Strings) => MaybeRagged) | null;
  /** Makes tokens of runs of words: of every length up to a number, or of the lengths listed. */
  ngrams?: number | readonly number[];
  /** The length that rows of ids are cut or padded to. By default, that of the longest. */
  outputSequenceLength?: number;
  /** Whether rows of ids come unpadded, as a RaggedTensor. By default, false. */
  ragged?: boolean;
}

const KNOWN = [...VOCABULARY_OPTIONS, "standardize", "split", "ngrams", "outputSequenceLength", "ragged"];
const stripped = (text: Strings): Tensor => regexReplace(text, "[[:punct:]]", "");
const CLEANERS = {
  lower_and_strip_punctuation: (text: Strings) => stripped(lower(text)),
  lower: (text: Strings) => lower(text),
  strip_punctuation: stripped,
};
const SPLITTERS = {
  whitespace: (text: Strings) => split(text),
  character: (text: Strings) => unicodeSplit(text, "UTF-8"),
};

/**
 * From strings, [batch] or [batch, 1], to the ids of their words, [batch, time], or to a vector for each. Id 0 is
 * padding, and id 1 an unknown word.
 *
 * @example
 * ```ts
 * using words = new tf.nn.TextVectorization();
 * words.adapt(["The cat sat.", "The cat!", "The"]);
 * words.forward(["the cat ran", "Sat"]).toArray(); // [[2n, 3n, 1n], [4n, 0n, 0n]]
 * ```
 */
export class TextVectorization<Out = Tensor> extends IndexLookup<string, string, Out> {
  readonly #standardize: ((text: Tensor) => Tensor) | undefined;
  readonly #split: ((text: MaybeRagged) => MaybeRagged) | undefined;
  readonly #ngrams: number[] | undefined;
  readonly #length: number | undefined;
  readonly #pads: boolean;

  constructor(options: TextVectorizationOptions = {}) {
    const attempt = "create TextVectorization";
    checkOptions(attempt, options, [...KNOWN, "outputMode", "sparse", "dtype"]);
    const {
      standardize = "lower_and_strip_punctuation",
      split = "whitespace",
      outputSequenceLength: length,
    } = options;
    const step = <F>(name: string, given: unknown, choices: Record<string, unknown>) =>
      given === null ? undefined : functionOf<F>(attempt, given, { name, choices });
    const cleaner = step<(text: Tensor) => Tensor>("standardize", standardize, CLEANERS);
    const splitter = step<(text: MaybeRagged) => MaybeRagged>("split", split, SPLITTERS);
    const widths = widthsOf(attempt, options.ngrams);
    const isRagged = checkFlag(attempt, "ragged", options.ragged ?? false);
    const givesIds = (options.outputMode ?? "int") === "int";
    if (length !== undefined) checkInteger(attempt, "outputSequenceLength", length, [1]);
    if (!givesIds && (isRagged || length !== undefined))
      throw invalid(
        `Cannot ${attempt}: ${isRagged ? "ragged" : "outputSequenceLength"} needs the outputMode "int"`,
      );
    super(
      { known: [...KNOWN, "maskToken"], dtype: "string", oovToken: "[UNK]", hashes: true },
      { ...options, maskToken: "" },
    );
    this.#standardize = cleaner;
    this.#split = splitter;
    this.#ngrams = widths;
    this.#length = length;
    this.#pads = givesIds && !isRagged;
  }

  protected override tokenize(x: unknown): AnyTensor {
    let text = super.tokenize(x);
    if (text instanceof SparseTensor) return refuse("it takes dense or ragged strings, not sparse ones");
    if (this.#standardize) text = withFlat(text, raw.Identity(this.#standardize(flatValuesOf(text))));
    if (this.#split) text = this.#split(withoutColumn(text));
    return this.#ngrams ? ngrams(text as Strings, this.#ngrams) : text;
  }

  protected override documentsOf(batch: unknown): AnyTensor {
    return this.#split ? this.tokenize(batch) : super.documentsOf(batch);
  }

  protected override arrange(given: AnyTensor): AnyTensor {
    const [ids, length] = [given as MaybeRagged, this.#length];
    if (length === undefined) return this.#pads && isRagged(ids) ? ids.toTensor() : ids;
    const leading = axesOf(rankOf(ids) - 1);
    if (isRagged(ids)) {
      const padded = ids.toTensor({ shape: [...leading.map(() => null), length] });
      // No token has the id of padding.
      return this.#pads
        ? padded
        : RaggedTensor.fromTensor(padded, { padding: 0n, raggedRank: ids.raggedRank });
    }
    const cut = ids.slice(`..., :${length}`);
    const padded = raw.Pad(cut, [...leading.map(() => [0, 0]), [0, minus(length, cut.dim(-1))]]);
    return withShape(padded, ids.shape.with(-1, length));
  }
}

function widthsOf(attempt: string, given: TextVectorizationOptions["ngrams"]): number[] | undefined {
  if (given === undefined) return undefined;
  const checked = (width: unknown) => checkInteger(attempt, "ngrams", width, [1, 1000]);
  return Array.isArray(given) ? given.map(checked) : axesOf(checked(given)).map((i) => i + 1);
}

function withoutColumn(text: MaybeRagged): MaybeRagged {
  if (isRagged(text) || rankOf(text) <= 1) return text;
  if (Math.abs(text.shape.at(-1)!) === 1) return text.squeeze(-1);
  return refuse(`to be split, its input must be [batch] or [batch, 1], not ${showShape(text.shape)}`);
}
