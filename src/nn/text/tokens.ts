/** Reads tokens and lists of them. Call these inside a `tidy`. */
import { show } from "../../../meta/show.ts";
import { refuse } from "../../library/define.ts";
import { readVocabulary } from "../../library/lookup/vocabulary_file.ts";
import { isInteger, tensorOf } from "../../library/operands.ts";
import { castTo } from "../../ops/cast.ts";
import { raw } from "../../ops/raw.ts";
import type { Tensor } from "../../tensor/tensor.ts";

export type TokenDType = "string" | "int64";

/** A list of tokens, or the lines of a file, as a vector. */
export function vocabularyOf(given: unknown, dtype: TokenDType): Tensor {
  const isFile = typeof given === "string" || given instanceof URL;
  const tokens = tensorOf(isFile ? readVocabulary(given, undefined, "\t") : given, isFile ? "string" : dtype);
  if (tokens.rank !== 1) refuse(`the vocabulary must be a list of tokens, not ${show(given)}`);
  return isFile && dtype === "int64"
    ? raw.StringToNumber(tokens, { out_type: dtype })
    : asTokens(tokens, dtype);
}

export function asTokens(values: Tensor, dtype: TokenDType): Tensor {
  if (dtype === "string" ? values.dtype === dtype : isInteger(values.dtype)) return castTo(values, dtype);
  return refuse(`it takes ${dtype === "string" ? "strings" : "integers"}, not ${values.dtype}`);
}

export function checkDistinct(tokens: Tensor): void {
  const [distinct, , counts] = raw.UniqueWithCounts(tokens);
  if (distinct.size < tokens.size)
    refuse(`the vocabulary has ${show(distinct.gather(counts.argMax()).item())} more than once`);
}
