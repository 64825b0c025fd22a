/** Guards for ragged tensors. */
import type { DType } from "../../../meta/dtypes.ts";
import { type Guard, refuse, say, wrongShape } from "./site.ts";
import { atMost, both, either, equal, less, plus } from "./values.ts";

export const ranksAddUp: Guard = (site, inputs) => {
  const { rank } = inputs.at(-1)!;
  const { PARAMS_RAGGED_RANK, OUTPUT_RAGGED_RANK } = site.call.attrs as Record<string, number>;
  const wanted = plus(rank, PARAMS_RAGGED_RANK! - 1);
  site.unless(equal(OUTPUT_RAGGED_RANK!, wanted))?.(
    say`attr OUTPUT_RAGGED_RANK is ${OUTPUT_RAGGED_RANK!}, and must be ${wanted} for indices of rank ${rank}`,
  );
};

export const partitionsFit: Guard = (site, [, values, , ...partitions]) => {
  const kinds = site.call.attrs.row_partition_types as string[];
  const [first, last] = [partitions[0]!, partitions.at(-1)!];
  if (kinds[0] === "FIRST_DIM_SIZE") {
    site.unless(both(equal(first.size, 1), first.isCounts() || atMost(0, first.least)))?.(
      "the first dimension's size must be one number, and at least 0",
    );
  }
  // The kernel reserves room for as many elements as the last row split says, before it checks any.
  for (const splits of partitions.filter((_, i) => kinds[i] === "ROW_SPLITS")) {
    const fit = splits === last ? either(equal(values!.rank, 0), atMost(splits.most, values!.dim(0))) : true;
    site.unless(both(splits.isCounts() || atMost(0, splits.least), fit))?.(
      "row splits must lie between 0 and the number of values",
    );
  }
  // A split gives a row id for each token. Text models run this on every call, and an assertion would show.
  if (kinds.at(-1) !== "VALUE_ROWIDS" || last.source()?.startsWith("StringSplit")) return;
  const count = values!.dim(0);
  site.unless(either(equal(values!.rank, 0), atMost(last.size, count)))?.(
    say`there are ${last.size} row ids for ${count} values, and there must be one for each`,
  );
};

export const splitTypesMatch: Guard = (site) => {
  const wanted = site.call.attrs.out_row_splits_type;
  const other = (site.call.attrs.ragged_splits_types as DType[]).find((dtype) => dtype !== wanted);
  if (other) refuse(site, `ragged_row_splits is ${other}, and must be ${wanted}, as out_row_splits_type is`);
};

/** The kernel takes any variant that is not ragged for a row of zeros, whose length it reads from the splits. */
export const gradientHasRows: Guard = (site, [rows, splits, shape]) => {
  site.unless(less(0, shape!.size))?.(wrongShape("dense_values_shape", shape!, "at least one element"));
  const isDense = equal(splits!.rank, 0);
  const { Tvalues } = site.call.attrs;
  if (Tvalues === "string") refuse(site, "Tvalues is string, and strings have no gradient");
  const attrs = { input_ragged_rank: 0, output_ragged_rank: rows!.shape?.length, Tvalues };
  if (isDense === true && site.failureOf("RaggedTensorFromVariant", [rows!], attrs))
    refuse(site, "encoded_ragged_grad is not the gradient of a ragged tensor");
  site.unless(either(isDense, less(rows!.size, splits!.size)))?.(
    wrongShape("row_splits", splits!, say`more elements than the ${rows!.size} of encoded_ragged_grad`),
  );
};
