/** Matching the elements of sparse tensors by their indices, without making either dense. */
import { raw } from "../../../ops/raw.ts";
import type { Tensor } from "../../../tensor/tensor.ts";
import { gatherOrZeros, rowsOf } from "../steps.ts";

const { ConcatV2, Less, SelectV2, Slice, UniqueV2 } = raw;

/** A number for each row of `indices`. Equal rows share one, and they count up in order of appearance. */
export const groupsOf = (indices: Tensor): Tensor => UniqueV2(indices, [0])[1];

/** The place of each row of `indices` in `pattern`, whose rows all differ, or -1. */
export function placesIn(pattern: Tensor, indices: Tensor): Tensor {
  const count = rowsOf(pattern);
  const places = Slice(groupsOf(ConcatV2([pattern, indices], 0)), [count], [-1]);
  return SelectV2(Less(places, count), places, -1);
}

/** What the sparse tensor of `pattern` and `values` holds at `indices`. */
export function valuesAt(pattern: Tensor, values: Tensor, indices: Tensor): Tensor {
  return gatherOrZeros(values, placesIn(pattern, indices));
}
