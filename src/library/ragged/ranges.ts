/** Ranges of numbers, and the two ways to say which row each value is in. */

import { castTo } from "../../ops/cast.ts";
import { raw } from "../../ops/raw.ts";
import { Operand } from "../../tensor/operand.ts";
import { ensure, indexesOf } from "../composite/checks.ts";
import { lengthsOf, rowIdsOf, scalarOf, splitsOfLengths } from "../composite/partitions.ts";
import type { RaggedTensor } from "../composite/ragged_tensor.ts";
import { raggedOf } from "../composite/rows.ts";
import { define } from "../define.ts";
import { tensorOf } from "../operands.ts";
import type { DType, IndexDType, Input, Size, Sizes, Tensor } from "../types.ts";

const WIDENING: readonly DType[] = ["int32", "int64", "float32", "float64"];

/**
 * One row for each range from `starts` up to `limits`. With no `limits`, from 0 up to `starts`.
 *
 * @example
 * ```ts
 * tf.ragged.range([2, 3], { dtype: "int32" }).toArray(); // [[0, 1], [0, 1, 2]]
 * ```
 */
export const range: <D extends DType = "float32">(
  starts: Input<D>,
  options?: { limits?: Input | null; deltas?: Input; dtype?: D | null; rowSplitsDtype?: IndexDType },
) => RaggedTensor<D> = define(
  "ragged.range",
  ["limits", "deltas", "dtype", "rowSplitsDtype"],
  (starts, options = {}) => {
    const { limits, deltas = 1, rowSplitsDtype = "int64" } = options;
    const given = limits == null ? [0, starts, deltas] : [starts, limits, deltas];
    const dtype = options.dtype ?? widestOf(given);
    const [splits, values] = raw.RaggedRange(...given.map((value) => castTo(tensorOf(value, dtype), dtype)), {
      Tsplits: rowSplitsDtype,
    });
    return raggedOf(values, splits);
  },
);

/** Plain numbers take the dtype of the tensors beside them, unless they have fractions. */
function widestOf(values: unknown[]): DType {
  const dtypes = values.flatMap((value): DType[] => {
    if (value instanceof Operand || ArrayBuffer.isView(value)) return [tensorOf(value).dtype];
    return [value]
      .flat()
      .flatMap((item) => (typeof item === "bigint" ? ["int64"] : Number.isInteger(item) ? [] : ["float32"]));
  });
  return WIDENING.findLast((dtype) => dtypes.includes(dtype)) ?? "float32";
}

/** The row of each value, from where the rows start and end. */
export const rowSplitsToSegmentIds: (
  splits: Sizes,
  options?: { outType?: IndexDType | null },
) => Tensor<IndexDType> = define("ragged.rowSplitsToSegmentIds", ["outType"], (given, { outType } = {}) => {
  const splits = indexesOf(given, "splits", 1);
  ensure(raw.Greater(raw.Size(splits), 0), "splits must not be empty");
  ensure(raw.GreaterEqual(lengthsOf(splits), 0), "splits must not fall");
  return rowIdsOf(raw.Sub(splits, splits.slice("0")), outType ?? splits.dtype);
});

/** Where the rows start and end, from the row of each value. `numSegments` sets the number of rows. */
export const segmentIdsToRowSplits: (
  segmentIds: Sizes,
  options?: { numSegments?: Size | null; outType?: IndexDType | null },
) => Tensor<IndexDType> = define(
  "ragged.segmentIdsToRowSplits",
  ["numSegments", "outType"],
  (given, { numSegments, outType } = {}) => {
    const own = indexesOf(given, "segmentIds", 1);
    const dtype =
      outType ??
      (numSegments instanceof Operand && !(given instanceof Operand) ? numSegments.dtype : own.dtype);
    const ids = castTo(own, "int32");
    const rows = numSegments == null ? raw.Maximum(ids.max(), -1).add(1) : scalarOf(numSegments, "int32");
    return splitsOfLengths(raw.Bincount(ids, rows, tensorOf([], dtype)));
  },
);
