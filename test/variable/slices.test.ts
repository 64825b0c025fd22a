import { expect, test } from "bun:test";
import * as tf from "../../mod.ts";
import { expectError } from "../support/shared.ts";

test("assignSlice replaces a part, eagerly and compiled, and leaves earlier reads alone", () => {
  for (const wrap of [(f) => f, tf.compile]) {
    using v = new tf.Variable([
      [1, 2, 3],
      [4, 5, 6],
    ]);
    using before = v.read();
    wrap((x) => void v.assignSlice("0, ::-2", x).assignSlice("1:, :2", 0))(tf.tensor([7, 8]));
    expect([v.toArray(), before.toArray()]).toEqual([
      [
        [8, 2, 7],
        [0, 0, 6],
      ],
      [
        [1, 2, 3],
        [4, 5, 6],
      ],
    ]);
  }
});

test("assignSlice refuses what does not fit, and changes nothing", () => {
  using v = new tf.Variable([1, 2, 3], { name: "v" });
  expectError(() => v.assignSlice("1:", [1, 2, 3]), "INVALID_ARGUMENT", 'a slice of the Variable "v"');
  expectError(() => v.assignSlice("3", 1), "INVALID_ARGUMENT", "index 3 is outside");
  expectError(() => v.assignSlice("0", tf.tensor(1n)), "INVALID_ARGUMENT", "the value is int64");
  expect(v.toArray()).toEqual([1, 2, 3]);
});

test("a scatter checks its rows against the size that a variable has now", () => {
  using v = new tf.Variable([1], { shape: [null] });
  v.assign([1, 2]).scatterUpdate([1], [5]);
  expectError(() => v.scatterUpdate([0, 2], [9, 9]), "INVALID_ARGUMENT", "indices[1] = 2 is not in [0, 2)");
  expect(v.toArray()).toEqual([1, 5]);
});

test("gather takes the options that a tensor's does", () => {
  using v = new tf.Variable([
    [1, 2],
    [3, 4],
  ]);
  expect(v.gather([1, 0], 1, { batchDims: 1 }).toArray()).toEqual([2, 3]);
  expectError(() => v.gather([0], 0, { batch: 1 }), "INVALID_ARGUMENT", "unknown option");
});
