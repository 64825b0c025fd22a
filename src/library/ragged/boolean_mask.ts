import { castTo } from "../../ops/cast.ts";
import { raw } from "../../ops/raw.ts";
import { ensure } from "../composite/checks.ts";
import { scalarOf, splitsOfLengths } from "../composite/partitions.ts";
import type { MaybeRagged, RaggedInput, RaggedTensor } from "../composite/ragged_tensor.ts";
import {
  gatherRows,
  raggedOf,
  rankOf,
  rowCountOf,
  splitsDtypeOf,
  withRaggedRank,
} from "../composite/rows.ts";
import { define, refuse } from "../define.ts";
import { tensorOf } from "../operands.ts";
import type { DType, IndexDType, Tensor } from "../types.ts";
import { raggedArgument } from "./constant.ts";
import { ensureSameRows } from "./shapes.ts";

const MISMATCH = "the mask's shape must be the start of the data's";

/**
 * Drops the elements for which `mask` is false. Unlike `tf.booleanMask`, it keeps the mask's axes.
 *
 * @example
 * ```ts
 * tf.ragged.booleanMask([[1, 2], [3, 4]], [[true, true], [false, true]]).toArray(); // [[1, 2], [4]]
 * ```
 */
export const booleanMask: <D extends DType = "float32">(
  data: RaggedInput<D>,
  mask: RaggedInput<"bool">,
) => MaybeRagged<D> = define("ragged.booleanMask", (givenData, givenMask) => {
  const [data, mask] = [raggedArgument(givenData), raggedArgument(givenMask, "bool")];
  if (mask.dtype !== "bool") refuse(`the mask must be bool, not ${mask.dtype}`);
  if (rankOf(mask) === 0 || rankOf(mask) > (data.rank ?? Infinity))
    refuse(`${MISMATCH}, with at least one axis`);
  return masked(data, mask, splitsDtypeOf(data, mask));
});

function masked(data: MaybeRagged, mask: MaybeRagged, dtype: IndexDType): MaybeRagged {
  if (rankOf(mask) === 1) {
    ensure(raw.Equal(scalarOf(rowCountOf(data), "int32"), rowCountOf(mask)), MISMATCH);
    return gatherRows(data, raw.Reshape(raw.Where(mask), [-1]));
  }
  const [rows, maskRows] = [data, mask].map((x) => withRaggedRank(x, 1, dtype)) as [
    RaggedTensor,
    RaggedTensor,
  ];
  ensureSameRows(rows.rowSplits, maskRows.rowSplits, MISMATCH);
  const values = masked(rows.values, maskRows.values, dtype);
  if (rankOf(mask) > 2) return raggedOf(values, castTo(tensorOf(rows.rowSplits), dtype));
  const keptBefore = splitsOfLengths(castTo(maskRows.values as Tensor, dtype));
  return raggedOf(values, raw.GatherV2(keptBefore, rows.rowSplits, 0));
}
