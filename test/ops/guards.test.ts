import { expect, test } from "bun:test";
import * as tf from "../../mod.ts";
import { expectError } from "../support/shared.ts";

const refuses = (action, pattern) => expectError(action, "INVALID_ARGUMENT", pattern);
const { ops } = tf;
const ones = (...shape) => ops.Fill(shape, 1);

function variable(value, attrs = {}) {
  const handle = ops.VarHandleOp({ dtype: value.dtype, shape: value.shape, ...attrs });
  ops.AssignVariableOp(handle, value);
  return handle;
}

test("shapes that would abort an allocation are refused", () => {
  for (const shape of [[-2], [0, 2 ** 40, 2 ** 40], new Array(255).fill(1)])
    refuses(() => tf.tensor([1], { shape }), /shape/);
  expect(tf.tensor([1], { shape: new Array(254).fill(1) }).rank).toBe(254);
  for (const shape of [[-1], [2 ** 30, 2 ** 30, 2 ** 30], new Array(255).fill(1)])
    expect(() => ops.Fill(shape, 1)).toThrow(tf.TensorFlowError);
});

test("an empty list is refused", () => {
  refuses(() => ops.AddN([]), /needs at least 1/);
});

test("integer division by zero is an error", () => {
  refuses(() => ops.FloorDiv(1n, 0n), /division by zero/);
});

test("every op that updates or gathers from a variable checks its dtype", () => {
  using handle = variable(tf.tensor([1, 2], { dtype: "float64" }));
  const names = tf
    .opNames()
    .filter((name) => /^Resource(?!Accumulator|Conditional|CountUpTo)|^Assign\w*VariableOp/.test(name));
  expect(names.length).toBeGreaterThan(40);
  for (const name of names) {
    const def = tf.opDef(name);
    const inputs = def.inputs.map((arg) => (arg.dtype === "resource" ? handle : 0));
    const attr = def.attrs.find((attr) => attr.name === "dtype" || attr.name === "T");
    refuses(
      () => tf.call(name, inputs, { [attr.name]: "float32" }),
      /holds float64, but the op works in float32/,
    );
  }
  refuses(() => ops.ResourceCountUpTo(handle, { limit: 1, T: "int32" }), /holds float64/);
});

test("a handle that misstates its variable's dtype is found out", () => {
  using _owner = variable(tf.tensor([1n]), { shared_name: "guards_alias" });
  using alias = ops.VarHandleOp({ dtype: "float32", shape: [1], shared_name: "guards_alias" });
  refuses(() => ops.ResourceGather(alias, 0, { dtype: "float32" }), /holds another dtype/);
});

test("a variable that comes back with another dtype is found out", () => {
  using old = variable(tf.tensor([1]), { shared_name: "guards_reborn" });
  expect(ops.ResourceGather(old, 0, { dtype: "float32" }).item()).toBe(1);
  ops.DestroyResourceOp(old);
  using _reborn = variable(tf.tensor([1n]), { shared_name: "guards_reborn" });
  refuses(() => ops.ResourceGather(old, 0, { dtype: "float32" }), /holds another dtype/);
});

test("a convolution of the wrong rank is refused", () => {
  const attrs = { strides: [1, 1, 1, 1], padding: "SAME" };
  refuses(
    () => ops.Conv2D(ones(2, 2, 1), ones(1, 1, 1, 1), attrs),
    /input has shape \[2, 2, 1\], and must have rank 4/,
  );
});

test("int32 splits are refused only where they abort", () => {
  const attrs = { input_encoding: "UTF-8", Tsplits: "int32" };
  expect(ops.UnicodeDecode(["hé", "b"], attrs).row_splits.toArray()).toEqual([0, 2, 3]);
  refuses(() => ops.UnicodeDecodeWithOffsets(["a"], attrs), /Tsplits/);
});

test("SparseAdd's threshold has the dtype of the values", () => {
  const sparse = [[[0]], [1.5], [2]];
  expect(ops.SparseAdd(...sparse, ...sparse, 0).sum_values.toArray()).toEqual([3]);
  refuses(() => ops.SparseAdd(...sparse, ...sparse, tf.tensor(0n)), /thresh is int64, and must be float32/);
});

test("kernels that do not check their inputs' ranks are spared", () => {
  for (const name of ["BlockLSTMGrad", "BlockLSTMGradV2", "LSTMBlockCell", "LSTMBlockCellGrad"]) {
    const scalars = tf.opDef(name).inputs.map(() => 1);
    refuses(() => tf.call(name, scalars, { use_peephole: false }), /must have rank/);
  }
  const attrs = { mode: "REFLECT", strides: [1, 1, 1, 1], padding: "SAME" };
  refuses(
    () => ops.FusedPadConv2D(1, new Array(4).fill([0, 0]), ones(1, 1, 1, 1), attrs),
    /must have rank 4/,
  );
  refuses(() => ops.QuantizedInstanceNorm(1, 0, 1, { T: "quint8" }), /must have rank 4/);
  refuses(() => ops.FakeQuantWithMinMaxVarsPerChannel(1, [0], [1]), /axis of channels/);
});

test("RaggedGather's ragged ranks must add up", () => {
  const gather = (indices) => ops.RaggedGather([[0, 1, 2]], [5, 6], indices, { OUTPUT_RAGGED_RANK: 1 });
  expect(gather([1]).output_dense_values.toArray()).toEqual([6]);
  refuses(() => gather([[1]]), /must be 2 for indices of rank 2/);
});

test("ops that would end the process are refused", () => {
  refuses(() => ops.Abort(), /process.exit/);
  refuses(() => ops.XlaReplicaId(), /XLA/);
});

test("an LSTM's sizes must agree, and its steps exist", () => {
  const weights = [ones(2, 4), [0], [0], [0], ones(4)];
  const run = (steps, state) => ops.BlockLSTM(steps, ones(2, 1, 1), ones(1, 1), state, ...weights);
  expect(run(2, ones(1, 1)).h.shape).toEqual([2, 1, 1]);
  refuses(() => run(3, ones(1, 1)), /seq_len_max is 3, and must be from 0 to 2/);
  refuses(() => run(2, ones(0, 1)), /h_prev has shape \[0, 1\], and must have size 1 on axis 0/);
});

test("a setting that is read as a scalar must be one", () => {
  refuses(() => ops.QuantizeAndDequantizeV3([1], [], 1, 8), /input_min has shape \[0\]/);
  refuses(() => ops.SparseCrossHashed([[[0, 0]]], [["a"]], [[1, 1]], [], [], true, [1, 2]), /num_buckets/);
});

test("a convolution with no elements has the right shape", () => {
  const valid = (rank, more) => ({ strides: new Array(rank).fill(1), padding: "VALID", ...more });
  expect(ops.Conv2D(ones(1, 2, 2, 1), ones(3, 1, 1, 5), valid(4)).shape).toEqual([1, 0, 2, 5]);
  expect(ops.Conv3D(ones(1, 2, 2, 2, 1), ones(3, 3, 3, 1, 5), valid(5)).shape).toEqual([1, 0, 0, 0, 5]);
  expect(ops.DepthwiseConv2dNative(ones(1, 2, 2, 2), ones(3, 3, 2, 5), valid(4)).shape).toEqual([
    1, 0, 0, 10,
  ]);
  const strided = valid(4, { strides: [1, 2, 2, 1], padding: "SAME" });
  expect(ops.Conv2D(ops.Fill([0, 3, 4, 1], 1), ones(2, 2, 1, 5), strided).shape).toEqual([0, 2, 2, 5]);
});

test("a convolution's gradient refuses an output or a filter that is empty", () => {
  const filterSlope = () =>
    ops.Conv2DBackpropFilter(tf.ones([1, 4, 1, 1]), [1, 2, 1, 1], tf.ones([1, 2, 0, 1]), {
      strides: [1, 2, 2, 1],
      padding: "VALID",
    });
  expect(filterSlope).toThrow("the filter fitted nowhere");
  const inputSlope = () =>
    ops.Conv3DBackpropInputV2([0, 1, 1, 1, 1], tf.ones([1, 1, 1, 1, 0]), tf.ones([0, 1, 1, 1, 0]), {
      strides: [1, 1, 1, 1, 1],
      padding: "SAME",
    });
  expect(inputSlope).toThrow("filter has shape [1, 1, 1, 1, 0]");
});
