import { describe, expect, test } from "bun:test";
import * as tf from "../../mod.ts";
import { expectError } from "../support/shared.ts";

function inGraph(make) {
  using graph = new tf.Graph();
  const output = graph.build(make);
  using session = new tf.Session(graph);
  return session.run([output])[0];
}

for (const [mode, run] of Object.entries({ eagerly: (make) => make(), "in a graph": inGraph })) {
  describe(`helpers ${mode}`, () => {
    const values = (make) => run(make).toArray();

    test("constant, zeros and ones take a dtype and a shape", () => {
      expect(values(() => tf.constant([1, 2], { dtype: "int64", shape: [2, 1] }))).toEqual([[1n], [2n]]);
      expect(values(() => tf.zeros([1, 2]))).toEqual([[0, 0]]);
      expect(values(() => tf.zeros([], { dtype: "string" }))).toBe("");
      expect(values(() => tf.ones(tf.constant([2], { dtype: "int32" }), { dtype: "bool" }))).toEqual([
        true,
        true,
      ]);
    });

    test("range counts as Python's does", () => {
      expect(run(() => tf.range(3)).dtype).toBe("int32");
      expect(values(() => tf.range(5, 1, -2))).toEqual([5, 3]);
      expect(values(() => tf.range(0, 1, 0.25))).toEqual([0, 0.25, 0.5, 0.75]);
      expect(values(() => tf.range(2, { dtype: "int64" }))).toEqual([0n, 1n]);
    });

    test("random numbers have the distribution that is asked for", () => {
      const normal = run(() => tf.randomNormal([20_000], { mean: 3, stddev: 2, seed: 1 }));
      expect(normal.mean().item()).toBeCloseTo(3, 1);
      expect(normal.sub(3).square().mean().sqrt().item()).toBeCloseTo(2, 1);
      const uniform = run(() => tf.randomUniform([20_000], { min: -2, max: 6 }));
      expect([uniform.min().floor().item(), uniform.max().ceil().item()]).toEqual([-2, 6]);
      const dice = values(() => tf.randomUniform([1000], { min: 1, max: 7, dtype: "int32" }));
      expect([...new Set(dice)].sort()).toEqual([1, 2, 3, 4, 5, 6]);
    });

    test("a seed alone decides the result", () => {
      const draw = (seed) => values(() => tf.randomUniform([4], { seed }));
      expect(draw(7)).toEqual(draw(7));
      expect(draw(7)).not.toEqual(draw(8));
    });

    test("dropout zeroes its share and keeps the mean", () => {
      for (const rate of [0.75, tf.tensor(0.75)]) {
        const dropped = run(() => tf.dropout(tf.ones([40_000]), rate, { seed: 3 }));
        expect([...new Set(dropped.data())].sort()).toEqual([0, 4]);
        expect(dropped.mean().item()).toBeCloseTo(1, 1);
      }
      const rows = values(() => tf.dropout(tf.ones([50, 2]), 0.5, { noiseShape: [50, 1] }));
      expect(rows.every(([a, b]) => a === b)).toBe(true);
    });
  });
}

test("helpers name their node, and know its shape", () => {
  using graph = new tf.Graph();
  const made = graph.build(() => [
    tf.placeholder("int32", { shape: [null, 3], name: "x" }),
    tf.randomNormal([2], { stddev: 2, name: "noise" }),
    tf.zeros([4], { name: "zeros" }),
  ]);
  expect(made.map(({ name, shape }) => [name, shape])).toEqual([
    ["x:0", [-1, 3]],
    ["noise:0", [2]],
    ["zeros:0", [4]],
  ]);
});

test("helpers say what is wrong with their arguments", () => {
  expectError(() => tf.placeholder("float32"), "FAILED_PRECONDITION", /graph\.build/);
  expectError(() => tf.dropout([1], 1), "INVALID_ARGUMENT", /rate/);
  expectError(() => tf.zeros(3), "INVALID_ARGUMENT", /array of sizes/);
  expectError(() => tf.ones([1], { dtype: "float" }), "INVALID_ARGUMENT", /float32/);
  expectError(() => tf.randomUniform([1], { dtype: "int32" }), "INVALID_ARGUMENT", /max/);
  expectError(() => tf.randomNormal([1], { std: 1 }), "INVALID_ARGUMENT", /unknown option/);
});

test.skipIf(!tf.buildInfo().xla)("a seed works under XLA", () => {
  using draw = tf.compile(() => tf.randomUniform([2], { seed: 2 ** 40 }), { xla: true });
  expect(draw().toArray()).toEqual(draw().toArray());
});
