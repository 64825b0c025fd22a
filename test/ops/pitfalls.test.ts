import { expect, test } from "bun:test";
import * as tf from "../../mod.ts";
import { settledMemory } from "../support/memory.ts";
import { expectError } from "../support/shared.ts";

const refuses = (action, pattern) => expectError(action, "INVALID_ARGUMENT", pattern);
const { ops } = tf;

test("a view gives only its own elements", () => {
  expect(ops.Sum(Float32Array.of(1, 2, 3, 4, 5, 6).subarray(2, 5), 0).item()).toBe(12);
});

test("64-bit integers are exact", () => {
  expect(ops.AddV2([2n ** 53n, -1n, 2n ** 63n - 2n], 1).toArray()).toEqual([
    2n ** 53n + 1n,
    0n,
    2n ** 63n - 1n,
  ]);
  expect(ops.AddV2(tf.tensor(0n), 17378479).item()).toBe(17378479n);
  refuses(() => tf.tensor(2n ** 63n), /does not fit int64/);
});

test("strings of every length round-trip", () => {
  const strings = ["", "a\0b", "日本語", "😀", ...[22, 23, 1000].map((n) => "x".repeat(n))];
  expect(ops.Identity(strings).toArray()).toEqual(strings);
  expect(ops.StringLength(strings).toArray()).toEqual([0, 3, 9, 4, 22, 23, 1000]);
});

test("binary strings are never decoded", () => {
  const [jpeg] = ops.EncodeJpeg(tf.tensor(new Uint8Array(64).fill(128), { shape: [8, 8, 1] })).byteStrings();
  expect([...jpeg.subarray(0, 2)]).toEqual([0xff, 0xd8]);
  expect(ops.DecodeJpeg(jpeg).data()).toEqual(new Uint8Array(64).fill(128));
});

test("ragged input names the row", () => {
  refuses(() => tf.tensor([["a"], ["b", "c"]]), /row \[1\]/);
});

test("a number is a scalar", () => {
  using variable = ops.VarHandleOp({ dtype: "float32", shape: [] });
  ops.AssignVariableOp(variable, 3);
  ops.ResourceApplyGradientDescent(variable, 0.5, 2);
  expect(ops.ReadVariableOp(variable, { dtype: "float32" }).toArray()).toBe(2);
});

test("null, [] and [-1] are three shapes", () => {
  const accepts = (shape) =>
    [1, [1], [[1]]].map((value) => {
      try {
        return ops.EnsureShape(value, { shape }) instanceof tf.Tensor;
      } catch {
        return false;
      }
    });
  expect([null, [], [-1]].map(accepts)).toEqual([
    [true, true, true],
    [true, false, false],
    [false, true, false],
  ]);
});

test("empty tensors keep their shapes", () => {
  expect(ops.Sum(tf.tensor([], { shape: [0, 3] }), 0).toArray()).toEqual([0, 0, 0]);
  expect(ops.Where([false]).shape).toEqual([0, 1]);
});

test("what was read or derived outlives its source", () => {
  const [text, numbers] = [tf.tensor("x".repeat(1000)), tf.tensor([1, 2])];
  const [copy, data] = [ops.Identity(text), numbers.data()];
  tf.dispose([text, numbers]);
  globalThis.Bun?.gc(true);
  tf.tensor("y".repeat(1000)).dispose();
  expect(copy.item()).toBe("x".repeat(1000));
  expect([...data]).toEqual([1, 2]);
});

test("disposed strings leave nothing counted", () => {
  const before = settledMemory().bytes;
  for (let i = 0; i < 100; i++) tf.tensor("x".repeat(100_000)).dispose();
  expect(tf.memory().bytes).toBeLessThanOrEqual(before);
});

test("a missing attr is named", () => {
  refuses(() => ops.Split(0, [1, 2]), /num_split/);
});
