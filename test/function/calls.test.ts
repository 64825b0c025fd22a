import { describe, expect, test } from "bun:test";
import * as tf from "../../mod.ts";
import { expectError } from "../support/shared.ts";

const t = tf.tensor;

test("a compiled function returns a shape, with or without effects", () => {
  using v = new tf.Variable(0);
  using pure = tf.compile((x) => tf.ops.Shape(x));
  using counting = tf.compile((x) => v.assignAdd(1) && [tf.ops.Shape(x), tf.ops.Shape(tf.ops.Unique(x)[0])]);
  expect(pure(tf.ones([2])).toArray()).toEqual([2]);
  expect([counting(tf.ones([2])).map((shape) => shape.toArray()), v.item()]).toEqual([[[2], [1]], 1]);
});

test("soft placement reaches compiled functions, their branches, their gradients and datasets", async () => {
  const elsewhere = (x) => tf.withDevice("GPU:7", () => x.square());
  using f = tf.compile(elsewhere);
  using branching = tf.compile((x) =>
    tf.cond(
      x.greater(0),
      () => elsewhere(x),
      () => x,
    ),
  );
  expectError(() => f(t(3)), "INVALID_ARGUMENT", "GPU:7");
  tf.setPlacementPolicy("silent", { soft: true });
  try {
    const results = [f(t(3)), await f.runAsync(t(3)), branching(t(3)), tf.grad(f)(3)];
    expect(results.map((result) => result.item())).toEqual([9, 9, 9, 6]);
    using squares = tf.Dataset.fromTensorSlices(t([2, 3]))
      .map(elsewhere)
      .map((x) => f(x));
    expect([...squares].map((x) => x.item())).toEqual([16, 81]);
  } finally {
    tf.setPlacementPolicy("silent");
  }
  expectError(() => f(t(3)), "INVALID_ARGUMENT", "GPU:7");
});

test("a failing runAsync says what a failing call says", async () => {
  using f = tf.compile((x, i) => x.gather(i));
  const failure = await f.runAsync(t([1]), t([5n])).catch((error) => error);
  expect(failure.message).toMatch(/^Cannot run an anonymous function: .*indices\[0\] = 5/s);
  expect(failure.message).not.toMatch(/anonymous_?function/);
  expect(failure.op).toBe("GatherV2");
});

describe("whileLoop on an array", () => {
  const { AddV2, Less } = tf.ops;
  const UNCLEAR = {
    "one parameter": [(i) => i.less(3), (i) => [i.add(1)], [0]],
    "one parameter that goes to an op": [(i) => Less(i, 3), (i) => [AddV2(i, 1)], [0]],
    "rest parameters": [(...s) => s[0].less(3), (...s) => s.map((x) => x.add(1)), [0, 0]],
    "default parameters": [(i, _ = 0) => i.less(3), (i, y = 0) => [i.add(1), y], [0, 0]],
  };
  for (const [form, args] of Object.entries(UNCLEAR)) {
    test(`with ${form} gives the form to write, and runs with spread`, () => {
      for (const wrap of [(f) => f, tf.compile]) {
        expectError(
          wrap(() => tf.whileLoop(...args)),
          "INVALID_ARGUMENT",
          "Write it as ([a",
        );
        expect(wrap(() => tf.whileLoop(...args, { spread: true }))()[0].item()).toBe(3);
      }
    });
  }

  test("takes it whole", () => {
    expect(
      tf
        .whileLoop(
          ([i]) => i.less(3),
          (s) => [s[0].add(1)],
          [0],
        )[0]
        .item(),
    ).toBe(3);
  });
});

test("a seeded random op gives a series that starts over with the global seed", () => {
  using f = tf.compile(() => tf.ops.RandomUniform([1], { dtype: "float32", seed: 1, seed2: 2 }));
  const series = () => {
    tf.setRandomSeed(null);
    return [f().item(), f().item(), f().item()];
  };
  const first = series();
  expect([new Set(first).size, series()]).toEqual([3, first]);
});

test("no public class can be made to crash by its constructor", () => {
  const isClass = (value) =>
    typeof value === "function" && /^class\b/.test(Function.prototype.toString.call(value));
  const classes = [tf, tf.optimizers]
    .flatMap(Object.values)
    .filter((value) => isClass(value) && value !== tf.TensorFlowError);
  expect(classes).toContain(tf.Operation);
  for (const Class of classes) {
    for (const args of [[], [1, 2, 3], [{}, 8, []]]) {
      try {
        new Class(...args)[Symbol.dispose]?.();
      } catch (error) {
        expect([Class.name, error.name]).toEqual([Class.name, "TensorFlowError"]);
      }
    }
  }
  expectError(() => new tf.Operation(), "INVALID_ARGUMENT", "graph.operation(name)");
  using graph = new tf.Graph();
  expectError(() => tf.Session.adopt(8, graph), "INVALID_ARGUMENT", "new tf.Session(graph)");
  expectError(() => new tf.GraphFunction(), "INVALID_ARGUMENT", "graph.toFunction");
});

test("an argument that would be ignored is refused", () => {
  using v = new tf.Variable([1, 2]);
  using tape = new tf.GradientTape();
  const calls = [
    () => tf.scan((sum) => [sum, null], 0, [1], { reverse: true }),
    () => tf.grad((x) => x, 1),
    () =>
      tf.cond(
        true,
        () => 1,
        () => 2,
        "name",
      ),
    () => tape.watch(t(1), t(2)),
    () => v.assign([3, 4], { validateShape: false }),
  ];
  for (const call of calls) expectError(call, "INVALID_ARGUMENT", /takes (no options|none)/);
  expect([t(1), t(2)].map(tf.stopGradient).map((x) => x.item())).toEqual([1, 2]);
});
