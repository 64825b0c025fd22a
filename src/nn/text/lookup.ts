import { invalid } from "../../../ffi/error.ts";
import { checkChoice } from "../../base/options.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { IndexLookup, LOOKUP_OPTIONS, type LookupOptions } from "./index_lookup.ts";

/**
 * Maps strings to ids, or to vectors that mark or count them.
 *
 * @example
 * ```ts
 * using colours = new tf.nn.StringLookup({ vocabulary: ["red", "green"] });
 * colours.forward(["green", "mauve"]).toArray(); // [2n, 0n]
 * ```
 */
export class StringLookup<Out = Tensor> extends IndexLookup<string, string, Out> {
  constructor(options: LookupOptions<string> = {}) {
    super({ known: LOOKUP_OPTIONS, dtype: "string", oovToken: "[UNK]", hashes: true }, options);
  }
}

/** The options of a new IntegerLookup. */
export interface IntegerLookupOptions extends LookupOptions<number | bigint> {
  /** How unknown tokens are spread over their ids: by default by their remainder, or else by a hash. */
  oovMethod?: "floormod" | "farmhash";
}

/**
 * Maps integers to consecutive ids, or to vectors that mark or count them.
 *
 * @example
 * ```ts
 * using postcodes = new tf.nn.IntegerLookup({ outputMode: "one_hot" });
 * postcodes.adapt([75001, 75001, 13002]);
 * postcodes.forward([13002]).toArray(); // [[0, 0, 1]]
 * ```
 */
export class IntegerLookup<Out = Tensor> extends IndexLookup<number | bigint, bigint, Out> {
  constructor(options: IntegerLookupOptions = {}) {
    const attempt = "create IntegerLookup";
    const method = checkChoice(attempt, "oovMethod", options?.oovMethod ?? "floormod", [
      "floormod",
      "farmhash",
    ]);
    if (options?.salt !== undefined && method !== "farmhash")
      throw invalid(`Cannot ${attempt}: a salt needs the oovMethod "farmhash"`);
    super(
      {
        known: [...LOOKUP_OPTIONS, "oovMethod"],
        dtype: "int64",
        oovToken: -1,
        hashes: method === "farmhash",
      },
      options,
    );
  }
}
