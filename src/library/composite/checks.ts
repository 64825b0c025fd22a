/** Checks on the values that composites are made from. */
import { DTYPES } from "../../../meta/dtypes.ts";
import { staticValues } from "../../graph/sizes.ts";
import { castTo } from "../../ops/cast.ts";
import { raw } from "../../ops/raw.ts";
import { isEager, partialShapeOf, type Tensor } from "../../tensor/tensor.ts";
import { refuse } from "../define.ts";
import { checkRank, integersOf } from "../operands.ts";
import { scalarOf } from "./partitions.ts";

/** Refuses now if all of `condition` is not true, or when the graph runs. */
export function ensure(condition: Tensor, reason: string): void {
  const holds = condition.all();
  if (!isEager(holds)) raw.Assert(holds, [reason]);
  else if (!holds.item()) refuse(reason);
}

/** Positions or sizes, with this many axes. Plain numbers are int64, and so is any dtype but int32. */
export function indexesOf(value: unknown, name: string, rank: number): Tensor {
  const x = integersOf(value, "int64");
  if (DTYPES[x.dtype].kind !== "int") refuse(`${name} must be integers, not ${x.dtype}`);
  checkRank(x, name, rank);
  return x.dtype === "int32" ? x : castTo(x, "int64");
}

/** Refuses row splits that do not cut `values` into rows. */
export function checkSplits(splits: Tensor, count: number | Tensor): void {
  const known = staticValues(splits);
  if (known && typeof count === "number") {
    if (known[0] !== 0) refuse(`the row splits must start with 0, not ${known[0] ?? "be empty"}`);
    const at = known.findIndex((split, i) => split < known[i - 1]!);
    if (at > 0) refuse(`row ${at - 1} would run from ${known[at - 1]} back to ${known[at]}`);
    if (known.at(-1) !== count) refuse(`the rows hold ${known.at(-1)} values, but there are ${count}`);
    return;
  }
  const last = typeof count === "number" ? count : castTo(count, splits.dtype);
  const ends = raw.LogicalAnd(raw.Equal(splits.slice("0"), 0), raw.Equal(splits.slice("-1"), last));
  const rises = raw.LessEqual(splits.slice(":-1"), splits.slice("1:")).all();
  ensure(raw.LogicalAnd(ends, rises), "the row splits must rise from 0 to the number of values");
}

export function checkRowIds(ids: Tensor, rows: unknown): void {
  ensure(
    raw.GreaterEqual(ids, raw.ConcatV2([[0], ids], 0).slice(":-1")),
    "the row ids must be sorted, and not negative",
  );
  if (rows != null)
    ensure(raw.Less(ids, scalarOf(rows, ids.dtype)), "the row ids must be below the number of rows");
}

/** Refuses a sparse tensor's parts if their sizes disagree, or if an index is known to be outside. */
export function checkSparse(indices: Tensor, values: Tensor, denseShape: Tensor): void {
  const size = (x: Tensor, axis: number) => partialShapeOf(x)?.[axis] ?? -1;
  const differ = (a: number, b: number) => a >= 0 && b >= 0 && a !== b;
  if (differ(size(indices, 0), size(values, 0)))
    refuse(`there are ${size(indices, 0)} indices, but ${size(values, 0)} values`);
  if (differ(size(indices, 1), size(denseShape, 0)))
    refuse(`each index has ${size(indices, 1)} numbers, but the dense shape has ${size(denseShape, 0)}`);
  const shape = staticValues(denseShape);
  if (shape?.some((length) => length < 0))
    refuse(`the dense shape [${shape.join(", ")}] has a negative size`);
  if (!shape || !isEager(indices)) return;
  const flat = indices.data() as BigInt64Array;
  const at = flat.findIndex((index, i) => index < 0n || index >= shape[i % shape.length]!);
  if (at < 0) return;
  const start = at - (at % shape.length);
  const index = flat.subarray(start, start + shape.length).join(", ");
  refuse(`index [${index}] is outside the dense shape [${shape.join(", ")}]`);
}
