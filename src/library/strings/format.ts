import { show } from "../../../meta/show.ts";
import { raw } from "../../ops/raw.ts";
import { lengthsOf, rowIdsOf } from "../composite/partitions.ts";
import { type RaggedInput, RaggedTensor } from "../composite/ragged_tensor.ts";
import { rankOf, withRaggedRank } from "../composite/rows.ts";
import { define, refuse } from "../define.ts";
import { raggedArgument } from "../ragged/constant.ts";
import { expandAxis, placesOf } from "../ragged/shapes.ts";
import type { Tensor } from "../types.ts";

const { Equal, GatherV2, Less, LogicalAnd, StringJoin } = raw;

/**
 * The template with a tensor in the place of each `{}`. Long axes show `summarize` elements at each end: 3 by
 * default, or all for -1.
 *
 * @example
 * ```ts
 * tf.strings.format("x is {}", tf.tensor([1, 2])).item(); // "x is [1 2]"
 * ```
 */
export const format: (
  template: string,
  inputs: RaggedInput | readonly RaggedInput[],
  options?: { placeholder?: string; summarize?: number },
) => Tensor<"string"> = define(
  "strings.format",
  ["placeholder", "summarize"],
  (template, inputs, { placeholder = "{}", summarize = 3 } = {}) => {
    if (typeof template !== "string") refuse(`the template must be a string, not ${show(template)}`);
    const items = (Array.isArray(inputs) ? inputs : [inputs]).map((item) => raggedArgument(item));
    const [first, ...rest] = template.split(placeholder);
    if (rest.length !== items.length)
      refuse(`the template has places for ${rest.length} inputs, but there are ${items.length}`);
    const written = items.map((x) =>
      x instanceof RaggedTensor
        ? raggedText(x, summarize)
        : raw.StringFormat([x], { template: "{}", placeholder: "{}", summarize }),
    );
    return StringJoin([first, ...written.flatMap((text, i) => [text, rest[i]])]);
  },
);

/** Rows are written as lists, from the innermost out. */
function raggedText(x: RaggedTensor, summarize: number): Tensor {
  if (summarize !== -1 && !(summarize > 0)) refuse(`summarize must be positive or -1, not ${summarize}`);
  const { flatValues, nestedRowSplits } = expandAxis(withRaggedRank(x, rankOf(x) - 1), 0) as RaggedTensor;
  const quoted = () =>
    StringJoin(["'", raw.StaticRegexReplace(flatValues, { pattern: "['\\\\]", rewrite: "\\\\\\0" }), "'"]);
  const elements = x.dtype === "string" ? quoted() : raw.AsString(flatValues);
  return raw.Reshape(
    nestedRowSplits.reduceRight((items, splits) => listsOf(items, splits, summarize), elements),
    [],
  );
}

function listsOf(items: Tensor, splits: Tensor, summarize: number): Tensor {
  const [lengths, ids] = [lengthsOf(splits), rowIdsOf(splits)];
  const places = placesOf(lengths);
  const ends = summarize < 0 ? lengths.max() : summarize;
  const isInMiddle = LogicalAnd(
    raw.GreaterEqual(places, ends),
    Less(places, GatherV2(lengths, ids, 0).sub(ends)),
  );
  const shown = raw.Reshape(raw.Where(raw.LogicalOr(raw.LogicalNot(isInMiddle), Equal(places, ends))), [-1]);
  const [texts, rows] = [raw.SelectV2(isInMiddle, "...", items), ids].map((all) => GatherV2(all, shown, 0));
  return StringJoin(["[", raw.UnsortedSegmentJoin(texts, rows, raw.Size(lengths), { separator: ", " }), "]"]);
}
