import { expect, test } from "bun:test";
import * as tf from "../../../../mod.ts";
import { ruleFor } from "../../../../src/autodiff/registry.ts";
import { ramp, testByDifferences } from "../../../support/gradients.ts";

const { ops } = tf;
const pairs = (text) => text.split(" ").map((index) => [...index].map(Number));
const [A, B] = [pairs("00 02 10 22"), pairs("01 02 22")];
const SHAPE = [3, 3];
const two = () => [ramp(4).sub(0.5), ramp(3).neg().add(0.3)];
const long = (values) => tf.tensor(values, { dtype: "int64" });
const decoded = (encoded, input_ragged_rank, output_ragged_rank) =>
  ops.RaggedTensorFromVariant(encoded, { input_ragged_rank, output_ragged_rank, Tvalues: "float64" })[1];

testByDifferences({
  SparseSparseMaximum: {
    inputs: two,
    f: (x, y) => ops.SparseSparseMaximum(A, x, SHAPE, B, y, SHAPE)[1],
    order: 2,
  },
  SparseSparseMinimum: { inputs: two, f: (x, y) => ops.SparseSparseMinimum(A, x, SHAPE, B, y, SHAPE)[1] },
  SparseAdd: {
    inputs: two,
    f: (x, y) => ops.SparseAdd(A, x, SHAPE, B, y, SHAPE, x.sum().mul(0))[1],
    order: 2,
  },
  SparseConcat: {
    inputs: two,
    f: (x, y) =>
      ops.SparseConcat([long(A), long(B)], [x, y], [long(SHAPE), long(SHAPE)], { concat_dim: 1 })[1],
  },
  SparseSplit: { inputs: () => [ramp(4)], f: (x) => ops.SparseSplit(1, A, x, SHAPE, { num_split: 2 })[1] },
  SparseSlice: {
    inputs: () => [ramp(4)],
    f: (x) => ops.SparseSlice(A, x, SHAPE, [0, 1], [3, 2])[1],
    order: 2,
  },
  SparseFillEmptyRows: {
    inputs: () => [ramp(3), 0.5],
    f: (x, filler) => ops.SparseFillEmptyRows(B, x, [4, 3], filler)[1],
    order: 2,
  },
  RaggedFillEmptyRows: {
    inputs: () => [ramp(3), 0.5],
    f: (x, filler) => ops.RaggedFillEmptyRows([0, 0, 2], x, 4, filler)[1],
    order: 2,
  },

  Bincount: { inputs: () => [ramp(4)], f: (w) => ops.Bincount([2, 0, 5, 2], 3, w) },
  DenseBincount: { inputs: () => [ramp(2, 2)], f: (w) => ops.DenseBincount(long(pairs("23 01")), 3, w) },
  "DenseBincount of a vector": {
    inputs: () => [ramp(3)],
    f: (w) => ops.DenseBincount(long([1, 1, 0]), 2, w),
  },
  SparseBincount: {
    inputs: () => [ramp(4)],
    f: (w) => ops.SparseBincount(A, long([1, 1, 0, 2]), SHAPE, 2, w),
  },
  RaggedBincount: {
    inputs: () => [ramp(4)],
    f: (w) => ops.RaggedBincount([0, 1, 1, 4], long([1, 0, 2, 0]), 2, w),
  },

  "RaggedTensorToVariant, whole": {
    inputs: () => [ramp(4, 2)],
    f: (x) => decoded(ops.RaggedTensorToVariant([long([0, 1, 1, 4])], x, { batched_input: false }), 1, 1),
  },
  "RaggedTensorToVariant, by rows that are read twice": {
    inputs: () => [ramp(4)],
    f: (x) => {
      const rows = ops.RaggedTensorToVariant([long([0, 2, 3]), long([0, 1, 1, 4])], x, {
        batched_input: true,
      });
      return [decoded(rows, 1, 2), decoded(rows, -1, 2).square()];
    },
  },
  "RaggedTensorFromVariant of a matrix of rows": {
    inputs: () => [ramp(5)],
    f: (x) =>
      decoded(
        ops.RaggedTensorToVariant([long([0, 1, 1, 3, 5])], x, { batched_input: true }).reshape([2, 2]),
        0,
        2,
      ),
  },
  "RaggedTensorToVariant of plain values": {
    inputs: () => [ramp(3, 2)],
    f: (x) =>
      [false, true].map((batched_input) =>
        decoded(ops.RaggedTensorToVariant([], x, { batched_input }), 0, Number(batched_input)),
      ),
  },
  CompositeTensorVariantFromComponents: {
    inputs: two,
    f: (x, y) => {
      const metadata = "";
      const encoded = ops.CompositeTensorVariantFromComponents([long(A), x, y], { metadata });
      return ops.CompositeTensorVariantToComponents(encoded, {
        metadata,
        Tcomponents: ["int64", "float64", "float64"],
      })[1];
    },
  },
});

for (const op of ["SparseReduceMax", "SparseReduceMaxSparse", "SparseReduceSumSparse"]) {
  const f = (x) => [[0], [-1], [0, 1]].map((axes) => ops[op](A, x, SHAPE, axes, { keep_dims: axes[0] < 0 }));
  testByDifferences({ [op]: { inputs: () => [ramp(4).sub(0.5)], f } });
}

test("elements that tie for a sparse maximum share its gradient", () => {
  tf.tidy(() => {
    const slope = tf.grad((x) => ops.SparseReduceMax(A, x, SHAPE, [1]).sum())([2, 2, 1, 0]);
    expect(slope.toArray()).toEqual([0.5, 0.5, 1, 1]);
  });
});

// Only a GPU gets this far with such indices, so the rule is called by hand.
test("a gather's index that is out of range sends its gradient nowhere", () => {
  tf.tidy(() => {
    const inputs = [tf.zeros([2, 2]), long([2, -1, 1]), tf.tensor(1, { dtype: "int32" })];
    const [slope] = ruleFor("GatherV2")({ inputs, grads: [tf.ones([2, 3])], attrs: { batch_dims: 0 } });
    expect(slope.toArray().flat()).toEqual([0, 1, 0, 1]);
  });
});
