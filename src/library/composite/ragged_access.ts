/** Reading and replacing the parts of a ragged tensor, with their checks. They are for use inside a `tidy`. */
import { minus } from "../../graph/sizes.ts";
import { raw } from "../../ops/raw.ts";
import { refuse } from "../define.ts";
import { checkRank } from "../operands.ts";
import type { IndexDType, Size } from "../types.ts";
import { ensure } from "./checks.ts";
import { lengthsOf, scalarOf } from "./partitions.ts";
import type { MaybeRagged, RaggedTensor } from "./ragged_tensor.ts";
import { gatherRows, isRagged, maybeRaggedOf, rowCountOf, withInner } from "./rows.ts";

/** The length of each row along an axis. */
export function lengthsAlong(x: MaybeRagged, axis: number, dtype: IndexDType): MaybeRagged {
  if (axis === 0) return scalarOf(rowCountOf(x), dtype);
  if (!isRagged(x)) return raw.Fill(raw.Shape(x).slice(`:${axis}`), scalarOf(x.dim(axis), dtype));
  return axis === 1 ? lengthsOf(x.rowSplits) : withInner(x, lengthsAlong(x.values, axis - 1, dtype));
}

export function rowAt(x: RaggedTensor, index: Size): MaybeRagged {
  const [at, rows] = [scalarOf(index, "int32"), rowCountOf(x)];
  const isInside = raw.LogicalAnd(raw.Less(at, rows), raw.GreaterEqual(at, minus(0, rows)));
  ensure(isInside, typeof index === "object" ? "there is no such row" : `there is no row ${index}`);
  return (gatherRows(x, [raw.FloorMod(at, rows)]) as RaggedTensor).values;
}

/** Values to put in the place of `old`. */
export function sameCount(old: MaybeRagged, given: unknown): MaybeRagged {
  const values = maybeRaggedOf(given);
  if (!isRagged(values)) checkRank(values, "values", 1, Infinity);
  const [wanted, found] = [rowCountOf(old), rowCountOf(values)];
  if (typeof wanted === "number" && typeof found === "number" && wanted !== found)
    refuse(`the rows hold ${wanted} values, but there are ${found}`);
  return values;
}
