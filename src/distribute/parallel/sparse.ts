/**
 * A collective needs one shape from all members, so a sparse gradient travels dense, beside a count of the
 * uses of each row. It is then made sparse again, as optimizers leave alone the rows that it does not name.
 */
import { IndexedSlices } from "../../autodiff/indexed_slices.ts";
import { raw } from "../../ops/raw.ts";
import type { Tensor } from "../../tensor/tensor.ts";

/** The dense values, and the uses of each row. */
export function spread(slices: IndexedSlices): [Tensor, Tensor] {
  const { indices, denseShape } = slices;
  const ones = raw.OnesLike(raw.Cast(indices, { DstT: "float32" }));
  return [slices.toDense(), raw.UnsortedSegmentSum(ones, indices, raw.GatherV2(denseShape, 0, 0))];
}

export function usedRows(dense: Tensor, uses: Tensor): IndexedSlices {
  const indices = raw.Reshape(raw.Where(uses), [-1]);
  return new IndexedSlices(raw.GatherV2(dense, indices, 0), indices, raw.Shape(dense));
}
