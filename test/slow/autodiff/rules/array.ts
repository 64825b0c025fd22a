import { describe } from "bun:test";
import { raw as op } from "../../../../src/ops/raw.ts";
import type { Tensor } from "../../../../src/tensor/tensor.ts";
import { testByDifferences } from "../../../support/gradients.ts";

/** Distinct values of a shape, as nested arrays. */
function values(...shape: number[]) {
  let count = 0;
  const fill = ([size, ...rest]: number[]): unknown =>
    size === undefined ? Math.sin(++count * 1.7) + 0.1 : Array.from({ length: size }, () => fill(rest));
  return fill(shape) as number[];
}

/** A case with inputs of these shapes, checked to the second derivative. */
function twice(f: (...xs: Tensor[]) => Tensor, ...shapes: number[][]) {
  return { inputs: shapes.map((shape) => values(...shape)), f, order: 2 };
}

const int64 = (value: unknown) => op.Cast(value, { DstT: "int64" });

describe("ops that hand their input on", () => {
  testByDifferences({
    IdentityN: twice((x, y) => op.Mul(...op.IdentityN([x, y])), [3], [3]),
    Snapshot: twice((x) => op.Snapshot(x), [3]),
    DeepCopy: twice((x) => op.DeepCopy(x), [3]),
    GuaranteeConst: twice((x) => op.GuaranteeConst(x), [3]),
    DebugGradientIdentity: twice((x) => op.DebugGradientIdentity(x), [3]),
    DebugIdentityV2: twice((x) => op.DebugIdentityV2(x), [3]),
    Print: twice((x) => op.Print(x, [x], { first_n: 0 }), [3]),
  });
});

describe("moving, cutting and joining", () => {
  testByDifferences({
    Transpose: twice((x) => op.Transpose(x, int64([2, 0, 1])), [2, 3, 2]),
    Tile: twice((x) => op.Tile(x, int64([2, 3])), [2, 2]),
    Fill: twice((x) => op.Fill([2, 3], x), []),
    "ConcatV2 on a negative int64 axis": twice((x, y) => op.ConcatV2([x, y], int64(-1)), [2, 1], [2, 3]),
    "Split with an unused piece": twice((x) => op.Split(1, x, { num_split: 2 })[1]!, [2, 4]),
    "Split into one piece": twice((x) => op.Split(0, x, { num_split: 1 })[0]!, [2]),
    "Unpack with an unused piece": twice((x) => op.Unpack(x, { num: 3, axis: -1 })[1]!, [2, 3]),
    "Slice to the end": twice((x) => op.Slice(x, int64([1, 1]), int64([-1, 2])), [3, 4]),
    StridedSlice: twice(
      (x) => op.StridedSlice(x, int64([2, 1]), int64([0, 2]), int64([-1, 1]), { shrink_axis_mask: 2 }),
      [3, 3],
    ),
    TensorStridedSliceUpdate: twice(
      (x, y) => op.TensorStridedSliceUpdate(x, [1], [3], [1], y),
      [3, 2],
      [2, 2],
    ),
    PadV2: twice((x) => op.PadV2(x, int64([[1, 2]]), 0.5), [2]),
    MirrorPad: twice((x) => op.MirrorPad(x, [[1, 2]], { mode: "REFLECT" }), [3]),
    // TensorFlow cannot add MatrixDiagV3 or MatrixSetDiagV3 to a graph if a band has unknown sizes.
    MatrixDiagV3: twice((x) => op.MatrixDiagV3(op.Reshape(x, [3, 3]), [-1, 1], 3, 4, 0.5), [3, 3]),
    MatrixDiagPartV2: twice((x) => op.MatrixDiagPartV2(x, [-1, 1], 0.5), [3, 3]),
    MatrixSetDiagV3: twice(
      (x, d) =>
        op.MatrixSetDiagV3(op.Reshape(x, [3, 3]), op.Reshape(d, [2, 3]), [0, 1], { align: "LEFT_RIGHT" }),
      [3, 3],
      [2, 3],
    ),
    ExtractImagePatches: twice(
      (x) =>
        op.ExtractImagePatches(x, {
          ksizes: [1, 2, 2, 1],
          strides: [1, 1, 2, 1],
          rates: [1, 2, 1, 1],
          padding: "SAME",
        }),
      [2, 3, 3, 2],
    ),
  });
});

describe("lookups and scatters", () => {
  testByDifferences({
    "GatherV2 of repeated rows": twice(
      (x) =>
        op.GatherV2(
          x,
          [
            [2, 0],
            [2, 2],
          ],
          0,
        ),
      [3, 2],
    ),
    "GatherV2 of one row": twice((x) => op.GatherV2(x, 1, -2), [3, 2]),
    "GatherV2 on the last axis": twice((x) => op.GatherV2(x, int64([2, 0, 2]), -1), [2, 3]),
    "GatherV2 in batches": twice(
      (x) =>
        op.GatherV2(
          x,
          [
            [2, 2],
            [0, 1],
          ],
          2,
          { batch_dims: -1 },
        ),
      [2, 2, 3, 2],
    ),
    "GatherNd of rows": twice((x) => op.GatherNd(x, [[1], [1], [0]]), [3, 2]),
    "GatherNd of elements": twice(
      (x) =>
        op.GatherNd(
          x,
          int64([
            [1, 0],
            [1, 0],
            [2, 1],
          ]),
        ),
      [3, 2],
    ),
    DynamicPartition: twice((x) => op.DynamicPartition(x, [1, 0, 1], { num_partitions: 3 })[1]!, [3, 2]),
    TensorScatterUpdate: twice((x, y) => op.TensorScatterUpdate(x, [[2], [0]], y), [3, 2], [2, 2]),
  });
});

describe("lists, optionals and maps", () => {
  const of = { element_dtype: "float64" };
  const list = (x: Tensor) => op.TensorListFromTensor(x, -1);
  const stack = (xs: Tensor) => op.TensorListStack(xs, [2], of);
  const lookup = (map: Tensor, key: string) => op.TensorMapLookup(map, key, { value_dtype: "float64" });
  const map = (a: Tensor, b: Tensor) =>
    op.TensorMapInsert(op.TensorMapInsert(op.EmptyTensorMap(), "a", a), "b", b);
  const optional = (...xs: Tensor[]) =>
    op.OptionalGetValue(op.OptionalFromValue(xs), {
      output_types: xs.map((x) => x.dtype),
      output_shapes: xs.map(() => null),
    });

  testByDifferences({
    TensorListFromTensor: twice((x) => stack(list(x)), [3, 2]),
    "TensorListStack with unset elements": twice(
      (x) => stack(op.TensorListSetItem(op.TensorListReserve([2], 3, of), 1, x)),
      [2],
    ),
    TensorListPushBack: twice((x, y) => stack(op.TensorListPushBack(list(x), y)), [3, 2], [2]),
    "TensorListPushBack on an empty list": twice(
      (x) => stack(op.TensorListPushBack(op.EmptyTensorList(-1, -1, of), x)),
      [2],
    ),
    "TensorListPopBack for the element": twice((x) => op.TensorListPopBack(list(x), [2], of)[1], [3, 2]),
    "TensorListPopBack for the rest": twice((x) => stack(op.TensorListPopBack(list(x), [2], of)[0]), [3, 2]),
    "TensorListGetItem twice": twice(
      (x) => {
        const xs = list(x);
        return op.Mul(op.TensorListGetItem(xs, 0, [2], of), op.TensorListGetItem(xs, 2, [2], of));
      },
      [3, 2],
    ),
    TensorListSetItem: twice((x, y) => stack(op.TensorListSetItem(list(x), 1, y)), [3, 2], [2]),
    "TensorListSetItem past the end": twice(
      (x, y) => stack(op.TensorListSetItem(list(x), 4, y, { resize_if_index_out_of_bounds: true })),
      [3, 2],
      [2],
    ),
    "TensorListGather with repeats": twice((x) => op.TensorListGather(list(x), [2, 0, 2], [2], of), [3, 2]),
    TensorListScatter: twice((x) => stack(op.TensorListScatter(x, [2, 0], [2])), [2, 2]),
    TensorListScatterV2: twice((x) => stack(op.TensorListScatterV2(x, [2, 0], [2], 4)), [2, 2]),
    TensorListScatterIntoExistingList: twice(
      (x, y) => stack(op.TensorListScatterIntoExistingList(list(x), y, [3, 1])),
      [3, 2],
      [2, 2],
    ),
    TensorListConcat: twice((x) => op.TensorListConcat(list(x), of)[0], [3, 2]),
    TensorListConcatV2: twice(
      (x) => op.TensorListConcatV2(op.TensorListSplit(x, -1, [1, 2]), -1, [], of)[0],
      [3, 2],
    ),
    TensorListSplit: twice(
      (x) => op.TensorListGetItem(op.TensorListSplit(x, [-1, 2], [1, 2]), 1, -1, of),
      [3, 2],
    ),
    "TensorListResize to fewer": twice((x) => stack(op.TensorListResize(list(x), 2)), [3, 2]),
    "TensorListResize to more": twice((x) => stack(op.TensorListResize(list(x), 4)), [3, 2]),
    OptionalFromValue: twice((x, y) => op.Mul(...optional(x, y)), [2], []),
    "OptionalGetValue with an unused integer": twice((x) => optional(op.Size(x), x)[1]!, [2]),
    TensorMapLookup: twice(
      (x, y) => {
        const both = map(x, y);
        return op.Mul(lookup(both, "a"), lookup(both, "b"));
      },
      [2],
      [2],
    ),
    "TensorMapInsert over a key": twice(
      (x) => lookup(op.TensorMapInsert(map(x, x), "a", op.Sin(x)), "a"),
      [2],
    ),
    TensorMapErase: twice(
      (x) => lookup(op.TensorMapErase(map(x, x), "a", { value_dtype: "float64" }), "b"),
      [2],
    ),
  });
});
