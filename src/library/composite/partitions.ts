/** Row splits, to and from the other ways to say where rows start and end. */
import { type Int, plus } from "../../graph/sizes.ts";
import { castTo } from "../../ops/cast.ts";
import { raw } from "../../ops/raw.ts";
import { tensorOf } from "../operands.ts";
import type { DType, Tensor } from "../types.ts";

const { ConcatV2, Cumsum, Mul, Range, Sub } = raw;

/** A size as a scalar tensor of this dtype. */
export const scalarOf = (size: unknown, dtype: DType): Tensor => castTo(tensorOf(size, dtype), dtype);

export const rangeTo = (limit: unknown, dtype: DType): Tensor => Range(0, scalarOf(limit, dtype), 1);

export const lengthsOf = (splits: Tensor): Tensor => Sub(splits.slice("1:"), splits.slice(":-1"));

export const splitsOfLengths = (lengths: Tensor): Tensor => ConcatV2([[0], Cumsum(lengths, 0)], 0);

export const uniformSplits = (rows: Int, length: unknown, dtype: DType): Tensor =>
  Mul(rangeTo(plus(rows, 1), dtype), scalarOf(length, dtype));

/** The row of each value. */
export function rowIdsOf(splits: Tensor, dtype: DType = splits.dtype): Tensor {
  const positions = rangeTo(splits.slice("-1"), splits.dtype);
  return search(raw.UpperBound, splits.slice("1:"), positions, dtype);
}

/** `ids` must be sorted. With no number of `rows`, the last id is the last row. */
export function splitsOfRowIds(ids: Tensor, rows: unknown, dtype: DType = ids.dtype): Tensor {
  const count = rows == null ? raw.Maximum(ids.max(), -1).add(1) : scalarOf(rows, ids.dtype);
  return search(raw.LowerBound, ids, rangeTo(count.add(1), ids.dtype), dtype);
}

function search(bound: typeof raw.LowerBound, sorted: Tensor, values: Tensor, dtype: DType): Tensor {
  // A leading -1, which is below every value, spares the kernel an empty row to search.
  const row = ConcatV2([[-1], sorted], 0).expandDims(0);
  return Sub(raw.Reshape(bound(row, values.expandDims(0), { out_type: dtype }), [-1]), 1);
}
