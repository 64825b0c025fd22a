/** The string functions that are one op on each element. A ragged input keeps its rows. */
import { raw } from "../../ops/raw.ts";
import { type RaggedInput, RaggedTensor } from "../composite/ragged_tensor.ts";
import { withFlat } from "../composite/rows.ts";
import { defineDirect } from "../define.ts";
import type { Input, Size, Sizes, Tensor } from "../types.ts";
import type { Like, Text, Unit } from "./types.ts";

const { AsString, RegexFullMatch, RegexReplace, StaticRegexFullMatch, StaticRegexReplace, StringLength } =
  raw;
const { StringLower, StringStrip, StringToHashBucketFast, StringToNumber, StringUpper, Substr } = raw;

function each(op: (...args: unknown[]) => Tensor, x: unknown, ...rest: unknown[]): unknown {
  return x instanceof RaggedTensor ? withFlat(x, op(x.flatValues, ...rest)) : op(x, ...rest);
}

/** An op runs faster with no attrs than with an empty object of them. */
const NONE = undefined as never;

type Case = <X extends Text>(input: X, options?: { encoding?: "" | "utf-8" }) => Like<X, "string">;

/** Lower case: of ASCII letters only, unless `encoding` is "utf-8". */
export const lower: Case = defineDirect("strings.lower", ["encoding"], (x, options = NONE) =>
  each(StringLower, x, options),
);
/** Upper case: of ASCII letters only, unless `encoding` is "utf-8". */
export const upper: Case = defineDirect("strings.upper", ["encoding"], (x, options = NONE) =>
  each(StringUpper, x, options),
);

/** Removes the white space at both ends. */
export const strip: <X extends Text>(input: X) => Like<X, "string"> = defineDirect("strings.strip", [], (x) =>
  each(StringStrip, x),
);

/** The length in bytes, or in characters with `unit: "UTF8_CHAR"`. */
export const length: <X extends Text>(input: X, options?: { unit?: Unit }) => Like<X, "int32"> = defineDirect(
  "strings.length",
  ["unit"],
  (x, options = NONE) => each(StringLength, x, options),
);

/** Up to `len` bytes or characters from `pos`. A negative `pos` counts from the end, and a negative `len` takes all. */
export const substr: <X extends Text>(
  input: X,
  pos: Size | Sizes | Input,
  len: Size | Sizes | Input,
  options?: { unit?: Unit },
) => Like<X, "string"> = defineDirect("strings.substr", ["unit"], (x, pos, len, options = NONE) =>
  each(Substr, x, pos, len, options),
);

/** Whether all of each string matches `pattern`, which has RE2's syntax. */
export const regexFullMatch: <X extends Text>(input: X, pattern: Input<"string">) => Like<X, "bool"> =
  defineDirect(
    "strings.regexFullMatch",
    [],
    // The static op compiles its pattern once.
    (x, pattern) =>
      typeof pattern === "string"
        ? each(StaticRegexFullMatch, x, { pattern })
        : each(RegexFullMatch, x, pattern),
  );

/**
 * Replaces every match of `pattern`, which has RE2's syntax, or only the first. `\1` in `rewrite` is a group.
 *
 * @example
 * ```ts
 * tf.strings.regexReplace(["a-b"], "(\\w)-(\\w)", "\\2\\1").toArray(); // ["ba"]
 * ```
 */
export const regexReplace: <X extends Text>(
  input: X,
  pattern: Input<"string">,
  rewrite: Input<"string">,
  options?: { replaceGlobal?: boolean },
) => Like<X, "string"> = defineDirect(
  "strings.regexReplace",
  ["replaceGlobal"],
  (x, pattern, rewrite, options = {}) => {
    const replace_global = options.replaceGlobal ?? true;
    return typeof pattern === "string" && typeof rewrite === "string"
      ? each(StaticRegexReplace, x, { pattern, rewrite, replace_global })
      : each(RegexReplace, x, pattern, rewrite, { replace_global });
  },
);

/** A hash from 0 up to `numBuckets`, the same in every process and release. It is not cryptographic. */
export const toHashBucketFast: <X extends Text>(input: X, numBuckets: number | bigint) => Like<X, "int64"> =
  defineDirect("strings.toHashBucketFast", [], (x, num_buckets) =>
    each(StringToHashBucketFast, x, { num_buckets }),
  );

/** Reads each string as a number. One that is not a number is an error. */
export const toNumber: <
  X extends Text,
  D extends "float32" | "float64" | "int32" | "int64" | "uint32" | "uint64" = "float32",
>(
  input: X,
  options?: { outType?: D },
) => Like<X, D> = defineDirect("strings.toNumber", ["outType"], (x, options = {}) =>
  each(StringToNumber, x, options.outType && { out_type: options.outType }),
);

/** How `asString` writes numbers. */
export interface AsStringOptions {
  /** The digits after the point. */
  precision?: number;
  scientific?: boolean;
  /** Whichever of the plain and scientific forms is shorter. */
  shortest?: boolean;
  /** The least width, which `fill` pads to. */
  width?: number;
  fill?: string;
}

/** Writes each number or boolean as text. */
export const asString: <X extends RaggedInput>(input: X, options?: AsStringOptions) => Like<X, "string"> =
  defineDirect(
    "strings.asString",
    ["precision", "scientific", "shortest", "width", "fill"],
    (x, options = NONE) => each(AsString, x, options),
  );
