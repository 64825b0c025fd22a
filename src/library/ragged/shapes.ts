/** Steps on the shapes of ragged tensors that several functions share. For use inside `define`. */

import { castTo } from "../../ops/cast.ts";
import { raw } from "../../ops/raw.ts";
import { backingOf } from "../../tensor/tensor.ts";
import { ensure } from "../composite/checks.ts";
import { uniformSplits } from "../composite/partitions.ts";
import { type MaybeRagged, RaggedTensor } from "../composite/ragged_tensor.ts";
import { raggedOf, rowCountOf, withInner } from "../composite/rows.ts";
import type { Tensor } from "../types.ts";

export const isSame = (a: Tensor, b: Tensor): boolean => backingOf(a).id === backingOf(b).id;

/** Refuses row splits that differ. */
export function ensureSameRows(a: Tensor, b: Tensor, reason: string): void {
  if (isSame(a, b)) return;
  ensure(raw.Equal(raw.Size(a), raw.Size(b)), reason);
  ensure(raw.Equal(a, castTo(b, a.dtype), { incompatible_shape_error: false }), reason);
}

/** Adds an axis of size 1. */
export function expandAxis(x: MaybeRagged, axis: number): MaybeRagged {
  if (!(x instanceof RaggedTensor)) return x.expandDims(axis);
  if (axis > 1) return withInner(x, expandAxis(x.values, axis - 1));
  const [rows, length] = axis === 0 ? [1, rowCountOf(x)] : [rowCountOf(x), 1];
  return raggedOf(
    x,
    uniformSplits(rows, length, x.rowSplits.dtype),
    typeof length === "number" ? length : -1,
  );
}

/** The place of each value in its row, for rows of these lengths. */
export const placesOf = (lengths: Tensor): Tensor => raw.RaggedRange(0, lengths, 1)[1];
