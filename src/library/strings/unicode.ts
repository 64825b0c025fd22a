/** Between encoded strings and code points. */
import { raw } from "../../ops/raw.ts";
import type { MaybeRagged, RaggedInput } from "../composite/ragged_tensor.ts";
import { flatValuesOf, withFlat } from "../composite/rows.ts";
import { define } from "../define.ts";
import { raggedArgument } from "../ragged/constant.ts";
import type { Tensor } from "../types.ts";
import { alongLastAxis } from "./rows.ts";
import { intoRows } from "./split.ts";
import type { Pieces, Text } from "./types.ts";

/** What becomes of invalid input. */
export interface UnicodeOptions {
  /** By default "replace". "strict" throws. */
  errors?: "strict" | "replace" | "ignore";
  /** The code point that replaces it: by default U+FFFD. */
  replacementChar?: number;
}

/** The encodings that can be written. */
export type UnicodeEncoding = "UTF-8" | "UTF-16-BE" | "UTF-32-BE";

const OPTIONS = ["errors", "replacementChar"];

const attrsOf = ({ errors = "replace", replacementChar = 0xfffd }: UnicodeOptions) => ({
  errors,
  replacement_char: replacementChar,
});

function decode(input: unknown, attrs: object): MaybeRagged {
  return intoRows(input, (x) => {
    const [splits, codePoints] = raw.UnicodeDecode(x, attrs);
    return [codePoints, splits];
  });
}

function encode(codePoints: MaybeRagged, attrs: object): MaybeRagged {
  return alongLastAxis(codePoints, (rows) => raw.UnicodeEncode(rows.values, rows.rowSplits, attrs));
}

/** The code points of each string. `inputEncoding` is any name that ICU knows, such as "UTF-8". */
export const unicodeDecode: <X extends Text>(
  input: X,
  inputEncoding: string,
  options?: UnicodeOptions & { replaceControlCharacters?: boolean },
) => Pieces<X, "int32"> = define(
  "strings.unicodeDecode",
  [...OPTIONS, "replaceControlCharacters"],
  (input, input_encoding, options = {}) =>
    decode(input, {
      input_encoding,
      ...attrsOf(options),
      replace_control_characters: options.replaceControlCharacters ?? false,
    }),
);

/** One string for each row of code points along the last axis. */
export const unicodeEncode: (
  input: RaggedInput<"int32">,
  outputEncoding: UnicodeEncoding,
  options?: UnicodeOptions,
) => MaybeRagged<"string"> = define(
  "strings.unicodeEncode",
  OPTIONS,
  (input, output_encoding, options = {}) =>
    encode(raggedArgument(input, "int32"), { output_encoding, ...attrsOf(options) }),
);

/** Cuts each string into its characters. */
export const unicodeSplit: <X extends Text>(
  input: X,
  inputEncoding: UnicodeEncoding,
  options?: UnicodeOptions,
) => Pieces<X, "string"> = define("strings.unicodeSplit", OPTIONS, (input, encoding, options = {}) => {
  const codePoints = decode(input, { input_encoding: encoding, ...attrsOf(options) });
  const singles: Tensor = flatValuesOf(codePoints).expandDims(1);
  return withFlat(codePoints, encode(singles, { output_encoding: encoding, ...attrsOf(options) }));
});
