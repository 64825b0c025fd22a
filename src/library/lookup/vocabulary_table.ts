import { show } from "../../../meta/show.ts";
import { checkInteger } from "../../base/options.ts";
import { raw } from "../../ops/raw.ts";
import { refuse } from "../define.ts";
import { axesOf, tensorOf } from "../operands.ts";
import type { Tensor } from "../types.ts";
import { staticParts } from "./static_table.ts";
import { Table } from "./table.ts";
import { readVocabulary } from "./vocabulary_file.ts";

/** The options of a `VocabularyTable`. */
export interface VocabularyOptions {
  /** How many ids follow the vocabulary's, for unknown tokens to be hashed into. By default none. */
  oovBuckets?: number;
  /** The id of an unknown token where there are no buckets: by default -1. */
  default?: number | bigint;
  /** Which column of a file holds the token, from 0. By default the whole line does. */
  column?: number;
  /** What is between a file's columns: by default a tab. */
  delimiter?: string;
}

/**
 * Gives each token its place in a vocabulary: a file with one token on each line, or an array. The file is read
 * once, and a saved model does not need it.
 *
 * @example
 * ```ts
 * using ids = new tf.lookup.VocabularyTable(["the", "cat"], { oovBuckets: 1 });
 * ids.lookup(["cat", "dog"]).toArray(); // [1n, 2n]
 * ```
 */
export class VocabularyTable extends Table<"string", "int64"> {
  /** The tokens, in the order of their ids. */
  readonly vocabulary: readonly string[];
  readonly oovBuckets: number;

  constructor(vocabulary: string | URL | readonly string[], options: VocabularyOptions = {}) {
    let tokens: string[] = [];
    const create = () => {
      const { oovBuckets = 0, column, delimiter = "\t" } = options;
      checkInteger("make a table", "oovBuckets", oovBuckets);
      if (oovBuckets > 0 && options.default !== undefined) refuse("give oovBuckets or a default, not both");
      if (column !== undefined) checkInteger("make a table", "column", column);
      const isFile = !Array.isArray(vocabulary);
      tokens = isFile ? readVocabulary(vocabulary as string, column, delimiter) : [...vocabulary];
      checkDistinct(tokens, (a, b) =>
        isFile ? `lines ${a + 1} and ${b + 1} of ${vocabulary}` : `tokens ${a} and ${b}`,
      );
      return staticParts(tensorOf(tokens, "string"), axesOf(tokens.length), options.default, "int64");
    };
    super("VocabularyTable", create, options, ["oovBuckets", "default", "column", "delimiter"]);
    this.vocabulary = Object.freeze(tokens);
    this.oovBuckets = options.oovBuckets ?? 0;
  }

  /** The number of ids, those of the buckets included, as a scalar tensor. */
  override size(): Tensor<"int64"> {
    return this.asMethod("size", () => super.size().add(this.oovBuckets));
  }

  protected override find(keys: Tensor): Tensor {
    const ids = super.find(keys);
    if (this.oovBuckets === 0) return ids;
    const buckets = raw.StringToHashBucketFast(keys, { num_buckets: this.oovBuckets });
    return raw.SelectV2(raw.Less(ids, 0), buckets.add(this.vocabulary.length), ids);
  }
}

function checkDistinct(tokens: readonly string[], places: (a: number, b: number) => string): void {
  const first = new Map<string, number>();
  for (const [at, token] of tokens.entries()) {
    if (first.has(token))
      refuse(`${places(first.get(token)!, at)} are both ${show(token)}, so its id is unclear`);
    first.set(token, at);
  }
}
