import { describe, expect, test } from "bun:test";
import * as tf from "../../mod.ts";
import { expectError } from "../support/shared.ts";

const refuses = (action, pattern) => expectError(action, "INVALID_ARGUMENT", pattern);
const { ops } = tf;
const typed = (x) => [x.dtype, x.toArray()];

describe("plain values take their dtype from", () => {
  test("a tensor, wherever it stands", () => {
    using x = tf.tensor(2, { dtype: "int16" });
    expect(typed(ops.AddV2(1, x))).toEqual(["int16", 3]);
    expect(typed(ops.AddN([1, 1n, x]))).toEqual(["int16", 4]);
    expect(typed(ops.AddV2(Float64Array.of(1), x))).toEqual(["int16", [3]]);
  });
  test("then the attr", () => {
    expect(typed(ops.AddV2(Int32Array.of(1), 2, { T: "float64" }))).toEqual(["float64", [3]]);
    expect(ops.IdentityN([1, 2], { T: ["int8", "int64"] }).map(typed)).toEqual([
      ["int8", 1],
      ["int64", 2n],
    ]);
  });
  test("then a typed array", () => {
    expect(typed(ops.AddV2(1, Uint8Array.of(2)))).toEqual(["uint8", [3]]);
  });
  test("then the attr's default, if all fit it", () => {
    expect(typed(ops.Range(0, 2, 1))).toEqual(["int32", [0, 1]]);
    expect(typed(ops.Range(0, 1, 0.25))).toEqual(["float32", [0, 0.25, 0.5, 0.75]]);
  });
  test("then their own kind", () => {
    expect(typed(ops.AddV2(1, 2n))).toEqual(["int64", 3n]);
    expect(ops.IdentityN([1, "a", true]).map((x) => x.dtype)).toEqual(["float32", "string", "bool"]);
  });
  test("then the first allowed dtype that holds them", () => {
    expect(typed(ops.LeftShift(100, 1))).toEqual(["int32", 200]);
    expect(typed(ops.BitwiseOr(1, 2 ** 40))).toEqual(["int64", 2n ** 40n + 1n]);
    expect(typed(ops.BitwiseOr(1, 2 ** 63))).toEqual(["uint64", 2n ** 63n + 1n]);
  });
});

test("Cast reads numbers as float64", () => {
  expect(ops.Cast(16777217, { DstT: "int32" }).item()).toBe(16777217);
});

test("a value that does not fit is refused, naming its input", () => {
  refuses(
    () => ops.AddV2(tf.tensor(Uint8Array.of(1)), 300),
    /^Cannot run AddV2: input y: 300 does not fit uint8$/,
  );
  refuses(() => ops.LeftShift(1, 1.5), /input y: 1.5 does not fit int32/);
  refuses(() => ops.AddV2(1, [[1], [2, 3]]), /input y: row \[1\]/);
  refuses(() => ops.AddN([1, 2, null]), /input inputs\[2\]: the value is null/);
});

test("tensors are never cast", () => {
  refuses(() => ops.AddV2(tf.tensor(1), tf.tensor(1n)), /y is int64, but x is float32.*cast/);
});

test("values that look alike stay apart", () => {
  expect([0, -0].map((zero) => ops.RealDiv(1, zero).item())).toEqual([Infinity, -Infinity]);
  expect([1, [1], [[1]], []].map((value) => ops.Identity(value).shape)).toEqual([[], [1], [1, 1], [0]]);
});

test("each of several long lists gets its own dtype", () => {
  const indices = Array.from({ length: 2000 }, (_, i) => i);
  const halves = indices.map((i) => i / 2);
  expect(typed(ops.DynamicStitch(indices, halves))).toEqual(["float32", halves]);
});
