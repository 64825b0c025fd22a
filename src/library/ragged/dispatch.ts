/** Lets elementwise functions and reductions on dense tensors take ragged ones. For use inside `define`. */

import { castTo } from "../../ops/cast.ts";
import { raw } from "../../ops/raw.ts";
import { specOf } from "../../tensor/composite.ts";
import { ensure } from "../composite/checks.ts";
import { lengthsOf, rangeTo, rowIdsOf, scalarOf, splitsOfLengths } from "../composite/partitions.ts";
import { type MaybeRagged, RaggedTensor } from "../composite/ragged_tensor.ts";
import {
  flatValuesOf,
  gatherRows,
  maybeRaggedOf,
  raggedOf,
  raggedRankOf,
  rankOf,
  rowCountOf,
  withFlat,
  withInner,
  withRaggedRank,
} from "../composite/rows.ts";
import { axisIn, integersOf, knownIntegers, knownRank } from "../operands.ts";
import type { Tensor } from "../types.ts";
import { expandAxis, isSame, placesOf } from "./shapes.ts";

const { AddV2, Equal, GatherV2, LogicalOr, Maximum, Mul, NotEqual } = raw;

const MISMATCH = "the rows of the operands differ in number or in length";

/** Applies `f` to operands of which at least one is ragged. The others are broadcast to the most ragged one. */
export function broadcasting(operands: readonly unknown[], f: (...dense: never[]) => Tensor): MaybeRagged {
  const ragged = operands.filter((x) => x instanceof RaggedTensor);
  if (operands.length === 1) return withFlat(ragged[0]!, f(ragged[0]!.flatValues as never));
  const { dtype } = ragged.at(-1)!;
  const all = operands.map((x) => (typeof x === "object" ? maybeRaggedOf(x, dtype) : undefined));
  const rank = Math.max(...all.map((x) => (x ? rankOf(x) : 0)));
  const lift = (x: MaybeRagged): MaybeRagged => (rankOf(x) < rank ? lift(expandAxis(x, 0)) : x);
  // Of two that are equally ragged, one with axes of size 1 is the one to repeat.
  const ones = (x: MaybeRagged) => specOf(x as RaggedTensor).shape!.filter((size) => size === 1).length;
  const model = ragged
    .map(lift)
    .sort((a, b) => raggedRankOf(b) - raggedRankOf(a) || ones(a) - ones(b))[0] as RaggedTensor;
  const innerRank = rank - model.raggedRank - 1;
  const flat = all.map((x, i) => {
    if (!x) return operands[i];
    return !(x instanceof RaggedTensor) && rankOf(x) <= innerRank ? x : valuesBeside(model, lift(x));
  });
  return withFlat(model, f(...(flat as never[])));
}

/** The values of `x` that meet each of the flat values of `model`, which has the same rank. */
function valuesBeside(model: RaggedTensor, x: MaybeRagged): Tensor {
  const shared = x instanceof RaggedTensor ? x.nestedRowSplits : [];
  if (model.nestedRowSplits.every((splits, i) => shared[i] && isSame(splits, shared[i])))
    return flatValuesOf(x);
  const { dtype } = model.rowSplits;
  const stepOf = (length: Tensor) => castTo(NotEqual(length, 1), dtype);
  const [wanted, found] = [model, x].map((y) => scalarOf(rowCountOf(y), dtype)) as [Tensor, Tensor];
  ensure(LogicalOr(Equal(found, wanted), Equal(found, 1)), MISMATCH);
  let at = Mul(rangeTo(wanted, dtype), stepOf(found));
  let level = x;
  for (const splits of model.nestedRowSplits) {
    const mayRepeat = !(level instanceof RaggedTensor) || specOf(level).shape?.[1] === 1;
    const rows = withRaggedRank(level, 1, dtype) as RaggedTensor;
    const own = castTo(rows.rowSplits, dtype);
    const [lengths, ownLengths] = [lengthsOf(splits), GatherV2(lengthsOf(own), at, 0)];
    ensure(LogicalOr(Equal(ownLengths, lengths), Equal(ownLengths, mayRepeat ? 1 : -1)), MISMATCH);
    const ids = rowIdsOf(splits);
    const perValue = (perRow: Tensor) => GatherV2(perRow, ids, 0);
    at = AddV2(perValue(GatherV2(own, at, 0)), Mul(placesOf(lengths), perValue(stepOf(ownLengths))));
    level = rows.values;
  }
  return GatherV2(level, at, 0);
}

/** The rows of `params` at `indices`, where at least one of them is ragged. */
export function gatherRagged(params: unknown, indices: unknown): MaybeRagged {
  const at = indices instanceof RaggedTensor ? indices : integersOf(indices);
  if (at instanceof RaggedTensor) return withFlat(at, gatherRagged(params, at.flatValues));
  if (!(params instanceof RaggedTensor)) return GatherV2(params, at, 0);
  const rank = knownRank(at, "indices");
  if (rank === 0) return (gatherRows(params, at.expandDims(0)) as RaggedTensor).values;
  return rank === 1 ? gatherRows(params, at) : gatherRagged(params, withRaggedRank(at, rank - 1));
}

/** One reduction, in the two forms that ragged tensors need. */
export interface Reducer {
  /** Reduces one axis, and drops it, or else all axes. */
  dense(x: Tensor, axis: number | undefined): Tensor;
  /** Reduces the rows of `x` that have the same id. */
  segments(x: Tensor, ids: Tensor, count: Tensor): Tensor;
}

export function reduceRagged(
  x: RaggedTensor,
  reducer: Reducer,
  { axis, keepdims }: { axis?: unknown; keepdims?: boolean | null },
): MaybeRagged {
  if (axis == null) {
    const all = reducer.dense(x.flatValues, undefined);
    return keepdims ? raw.Reshape(all, new Array(rankOf(x)).fill(1)) : all;
  }
  const axes = new Set(knownIntegers(axis, "the axis").map((at) => axisIn(at, rankOf(x))));
  return [...axes]
    .sort((a, b) => b - a)
    .reduce((rest, at) => {
      const reduced = reduceAxis(rest, at, reducer);
      return keepdims ? expandAxis(reduced, at) : reduced;
    }, maybeRaggedOf(x));
}

function reduceAxis(x: MaybeRagged, axis: number, reducer: Reducer): MaybeRagged {
  if (!(x instanceof RaggedTensor)) return reducer.dense(x, axis);
  if (axis > 1) return withInner(x, reduceAxis(x.values, axis - 1, reducer));
  if (axis === 1) return reduceSegments(x.values, rowIdsOf(x.rowSplits), x.nrows(), reducer);
  const lengths = lengthsOf(x.rowSplits);
  return reduceSegments(x.values, placesOf(lengths), Maximum(lengths.max(), 0), reducer);
}

/** Ragged rows with one id are laid over each other from their starts, so the longest gives the length. */
function reduceSegments(x: MaybeRagged, ids: Tensor, count: Tensor, reducer: Reducer): MaybeRagged {
  if (!(x instanceof RaggedTensor)) return reducer.segments(x, ids, count);
  const lengths = lengthsOf(x.rowSplits);
  const splits = splitsOfLengths(Maximum(raw.UnsortedSegmentMax(lengths, ids, count), 0));
  const starts = GatherV2(splits, ids, 0);
  const [, targets] = raw.RaggedRange(starts, AddV2(starts, lengths), 1);
  return raggedOf(reduceSegments(x.values, targets, splits.slice("-1"), reducer), splits);
}
