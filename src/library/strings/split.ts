/** Cutting strings into pieces. */

import { castTo } from "../../ops/cast.ts";
import { raw } from "../../ops/raw.ts";
import { splitsOfRowIds } from "../composite/partitions.ts";
import type { MaybeRagged } from "../composite/ragged_tensor.ts";
import {
  flatValuesOf,
  raggedOf,
  raggedRankOf,
  splitsDtypeOf,
  withFlat,
  withRaggedRank,
} from "../composite/rows.ts";
import { define } from "../define.ts";
import { raggedArgument } from "../ragged/constant.ts";
import type { Input, Tensor } from "../types.ts";
import type { Pieces, Text } from "./types.ts";

/** Gives each string a row, through `cut`, which turns a vector of them into values and row splits. */
export function intoRows(input: unknown, cut: (strings: Tensor) => [Tensor, Tensor]): MaybeRagged {
  const x = raggedArgument(input, "string");
  const flatRank = flatValuesOf(x).rank ?? 1;
  if (flatRank === 0) return cut(raw.Reshape(x, [1]))[0];
  const outer = withRaggedRank(x, raggedRankOf(x) + flatRank - 1);
  const [values, splits] = cut(flatValuesOf(outer));
  return withFlat(outer, raggedOf(values, castTo(splits, splitsDtypeOf(outer))));
}

function rowsOfSparse([indices, values, shape]: readonly Tensor[]): [Tensor, Tensor] {
  return [values!, splitsOfRowIds(indices!.slice(":, 0"), shape!.slice("0"))];
}

/**
 * Cuts each string at `sep`, at most `maxsplit` times. With no `sep` it cuts at runs of white space, and gives
 * no empty pieces.
 *
 * @example
 * ```ts
 * tf.strings.split(["a b", "c"]).toArray(); // [["a", "b"], ["c"]]
 * ```
 */
export const split: <X extends Text>(
  input: X,
  options?: { sep?: Input<"string"> | null; maxsplit?: number },
) => Pieces<X, "string"> = define("strings.split", ["sep", "maxsplit"], (input, options = {}) =>
  intoRows(input, (x) =>
    rowsOfSparse(raw.StringSplitV2(x, options.sep ?? "", { maxsplit: options.maxsplit ?? -1 })),
  ),
);

/** Cuts each string into its bytes. */
export const bytesSplit: <X extends Text>(input: X) => Pieces<X, "string"> = define(
  "strings.bytesSplit",
  (input) => intoRows(input, (x) => rowsOfSparse(raw.StringSplit(x, "", { skip_empty: false }))),
);
