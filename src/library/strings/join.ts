/** Joining strings. */
import { show } from "../../../meta/show.ts";
import { castTo } from "../../ops/cast.ts";
import { raw } from "../../ops/raw.ts";
import { tidy } from "../../tensor/scope.ts";
import { type MaybeRagged, RaggedTensor } from "../composite/ragged_tensor.ts";
import { isRagged, raggedOf } from "../composite/rows.ts";
import { define, defineDirect, refuse } from "../define.ts";
import { axesOf, integersOf, knownIntegers } from "../operands.ts";
import { raggedArgument } from "../ragged/constant.ts";
import { broadcasting, type Reducer, reduceRagged } from "../ragged/dispatch.ts";
import type { Input, Size, Sizes, Tensor } from "../types.ts";
import { alongLastAxis } from "./rows.ts";
import type { Like, Text } from "./types.ts";

interface Join {
  (inputs: readonly Input<"string">[], options?: { separator?: string }): Tensor<"string">;
  (inputs: readonly Text[], options?: { separator?: string }): RaggedTensor<"string">;
}

/** Joins tensors of one shape, element by element. A single string goes with every element. */
export const join: Join = defineDirect(
  "strings.join",
  ["separator"],
  (inputs: readonly Text[], options: { separator?: string } = {}) => {
    if (!Array.isArray(inputs))
      refuse(`it takes an array of tensors, not ${show(inputs)}. To join along an axis, use reduceJoin`);
    const joinDense = (dense: readonly unknown[]) => raw.StringJoin(dense, options);
    return inputs.some(isRagged)
      ? tidy(() => broadcasting(inputs, (...dense) => joinDense(dense)))
      : joinDense(inputs);
  },
);

/** The options of `reduceJoin`. */
export interface ReduceJoinOptions {
  /** By default all axes, which joins the elements in order. */
  axis?: Size | Sizes | null;
  keepdims?: boolean;
  separator?: string;
}

/**
 * Joins the strings along axes.
 *
 * @example
 * ```ts
 * tf.strings.reduceJoin([["a", "b"], ["c", "d"]], { axis: 1, separator: "-" }).toArray(); // ["a-b", "c-d"]
 * ```
 */
export const reduceJoin: <X extends Text>(
  inputs: X,
  options?: ReduceJoinOptions,
) => X extends RaggedTensor ? MaybeRagged<"string"> : Tensor<"string"> = define(
  "strings.reduceJoin",
  ["axis", "keepdims", "separator"],
  (inputs, options = {}) => {
    const { axis, keepdims = false, separator = "" } = options;
    const dense = (x: Tensor, along: unknown, keep_dims = false) => {
      const lastFirst = () =>
        x.rank === null ? raw.Range(raw.Rank(x).sub(1), -1, -1) : axesOf(x.rank).reverse();
      return raw.ReduceJoin(x, castTo(integersOf(along ?? lastFirst()), "int32"), { keep_dims, separator });
    };
    const x = raggedArgument(inputs, "string");
    if (!(x instanceof RaggedTensor)) return dense(x, axis, keepdims);
    const segments: Reducer["segments"] = (...args) => raw.UnsortedSegmentJoin(...args, { separator });
    return reduceRagged(x, { dense, segments }, options);
  },
);

/** The options of `ngrams`. */
export interface NgramsOptions {
  /** By default a space. */
  separator?: string;
  /** What pads both ends of each sequence, or its start and its end. By default nothing does. */
  padValues?: string | readonly [string, string] | null;
  /** How many pad each end: by default, and at most, one less than the n-gram's width. */
  paddingWidth?: number | null;
  /** Makes one n-gram of a sequence that is too short for any. */
  preserveShortSequences?: boolean;
}

/** Joins each run of `ngramWidth` neighbours along the last axis. Several widths give their n-grams in turn. */
export const ngrams: <X extends Text>(
  data: X,
  ngramWidth: number | readonly number[],
  options?: NgramsOptions,
) => Like<X, "string"> = define(
  "strings.ngrams",
  ["separator", "padValues", "paddingWidth", "preserveShortSequences"],
  (data, ngramWidth, options = {}) => {
    const { separator = " ", padValues, paddingWidth, preserveShortSequences = false } = options;
    const widths = knownIntegers(ngramWidth, "ngramWidth");
    if (widths.some((width) => width < 1)) refuse(`ngramWidth must be at least 1, not ${show(ngramWidth)}`);
    if (paddingWidth != null && padValues == null) refuse("paddingWidth needs padValues");
    if (paddingWidth != null && paddingWidth < 1)
      refuse(`paddingWidth must be at least 1, not ${paddingWidth}`);
    const [left_pad, right_pad] = Array.isArray(padValues) ? padValues : [padValues ?? "", padValues ?? ""];
    const pad_width = padValues == null ? 0 : (paddingWidth ?? -1);
    const attrs = {
      separator,
      ngram_widths: widths,
      left_pad,
      right_pad,
      pad_width,
      preserve_short_sequences: preserveShortSequences,
    };
    return alongLastAxis(raggedArgument(data, "string"), (rows) => {
      const [values, splits] = raw.StringNGrams(rows.values, rows.rowSplits, attrs);
      return raggedOf(values, splits);
    });
  },
);
