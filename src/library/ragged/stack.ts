/** Joining tensors whose sizes differ. */

import { castTo } from "../../ops/cast.ts";
import { raw } from "../../ops/raw.ts";
import { Operand } from "../../tensor/operand.ts";
import { ensure } from "../composite/checks.ts";
import { lengthsOf, rangeTo, scalarOf, splitsOfLengths, uniformSplits } from "../composite/partitions.ts";
import { type MaybeRagged, type RaggedInput, RaggedTensor } from "../composite/ragged_tensor.ts";
import {
  gatherRows,
  raggedOf,
  raggedRankOf,
  rankOf,
  rowCountOf,
  splitsDtypeOf,
  withRaggedRank,
} from "../composite/rows.ts";
import { define, refuse } from "../define.ts";
import { axisIn, tensorOf } from "../operands.ts";
import type { DType, IndexDType, Tensor } from "../types.ts";
import { raggedArgument } from "./constant.ts";
import { ensureSameRows } from "./shapes.ts";

type Join = <D extends DType = "float32">(
  values: readonly RaggedInput<D>[],
  options?: { axis?: number },
) => MaybeRagged<D>;

/**
 * Stacks tensors of one rank along a new axis. Their sizes from that axis on may differ.
 *
 * @example
 * ```ts
 * tf.ragged.stack([tf.tensor([1, 2]), tf.tensor([3])]).toArray(); // [[1, 2], [3]]
 * ```
 */
export const stack: Join = define("ragged.stack", ["axis"], (values, options = {}) => {
  const items = itemsOf(Array.isArray(values) ? values : [values]);
  const rank = rankOf(items[0]!);
  // Python gives stacked vectors int32 splits.
  return joined(
    items,
    axisIn(options.axis ?? 0, rank + 1),
    true,
    rank === 1 ? "int32" : splitsDtypeOf(...items),
  );
});

/** Joins tensors of one rank, which may be ragged, along an axis that they have. */
export const concat: Join = define("ragged.concat", ["axis"], (values, options = {}) => {
  const items = itemsOf(values);
  return joined(items, axisIn(options.axis ?? 0, rankOf(items[0]!)), false, splitsDtypeOf(...items));
});

function itemsOf(values: readonly unknown[]): MaybeRagged[] {
  if (!Array.isArray(values) || values.length === 0) refuse("it takes an array of at least one tensor");
  const dtype = values.find((x) => x instanceof Operand || x instanceof RaggedTensor)?.dtype;
  const items = values.map((x) => raggedArgument(x, dtype));
  const ranks = new Set(items.map(rankOf));
  if (ranks.size > 1) refuse(`the tensors must have one rank, not ${[...ranks].join(" and ")}`);
  return items;
}

function joined(items: MaybeRagged[], axis: number, stacks: boolean, dtype: IndexDType): MaybeRagged {
  const counts = () => items.map((x) => scalarOf(rowCountOf(x), dtype));
  const rank = rankOf(items[0]!);
  const isDense = items.every((x) => raggedRankOf(x) === 0);
  if (isDense && axis >= rank - 1 && !(stacks && rank === 1 && axis === 0))
    return stacks ? raw.Pack(items, { axis }) : endToEnd(items, dtype, axis);
  const rows = rank === 1 ? items : items.map((x) => withRaggedRank(x, 1, dtype));
  if (axis === 0)
    return stacks
      ? raggedOf(endToEnd(rows, dtype), splitsOfLengths(raw.Pack(counts())))
      : endToEnd(rows, dtype);
  if (axis > 1) {
    const [first, ...others] = rows as RaggedTensor[];
    for (const other of others)
      ensureSameRows(first!.rowSplits, other.rowSplits, "the sizes before the axis must agree");
    const inner = joined(
      (rows as RaggedTensor[]).map((x) => x.values),
      axis - 1,
      stacks,
      dtype,
    );
    return raggedOf(inner, castTo(tensorOf(first!.rowSplits), dtype));
  }
  const sizes = counts();
  const count = sizes[0]!;
  ensure(raw.Equal(raw.Pack(sizes), count), "the tensors must have the same number of rows");
  const order = rangeTo(count, dtype).expandDims(1).add(rangeTo(items.length, dtype).mul(count));
  const interleaved = gatherRows(endToEnd(rows, dtype), raw.Reshape(order, [-1])) as RaggedTensor;
  const groups = uniformSplits(count, items.length, dtype);
  return stacks
    ? raggedOf(interleaved, groups)
    : raggedOf(interleaved.values, raw.GatherV2(interleaved.rowSplits, groups, 0));
}

function endToEnd(items: MaybeRagged[], dtype: IndexDType, axis = 0): MaybeRagged {
  if (items.every((x) => raggedRankOf(x) === 0))
    return items.length === 1 ? tensorOf(items[0]) : raw.ConcatV2(items, axis);
  const rows = items.map((x) => withRaggedRank(x, 1, dtype) as RaggedTensor);
  const lengths = endToEnd(
    rows.map((x) => castTo(lengthsOf(x.rowSplits), dtype)),
    dtype,
  ) as Tensor;
  return raggedOf(
    endToEnd(
      rows.map((x) => x.values),
      dtype,
    ),
    splitsOfLengths(lengths),
  );
}
