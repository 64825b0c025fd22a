import { expect, test } from "bun:test";
import * as tf from "../../mod.ts";

/** Expects the same values eagerly, and compiled with every size unknown. */
function expectBothWays(f, values, wanted) {
  tf.tidy(() => {
    const inputs = values.map((value) => (value instanceof tf.Tensor ? value : tf.tensor(value)));
    const signature = inputs.map(({ dtype, shape }) => ({ dtype, shape: shape.map(() => null) }));
    using compiled = tf.compile(f, { signature });
    expect([f(...inputs).toArray(), compiled(...inputs).toArray()]).toEqual([wanted, wanted]);
  });
}

// biome-ignore format: a table
test("a diagonal of unknown length makes a matrix of the right size", () => {
  expectBothWays((x) => tf.shape(tf.linalg.diag(x, { k: 1 })), [[1, 2]], [3, 3]);
  expectBothWays((x) => tf.linalg.diag(x, { k: -2 }).add(1).slice("2:, :2"), [[1, 2]], [[2, 1], [1, 3]]);
  expectBothWays((x) => tf.linalg.diag(x, { numRows: 2, numCols: 3 }), [[1, 2]], [[1, 0, 0], [0, 2, 0]]);
  expectBothWays((x) => tf.linalg.matrixTranspose(tf.linalg.diag(x, { k: [0, 1] })), [[[0, 5], [1, 2]]], [[1, 0], [5, 2]]);
  expectBothWays(tf.grad((x) => tf.linalg.diag(x, { k: 1 }).square().sum()), [[1, 2]], [2, 4]);
});

// biome-ignore format: a table
test("lstsq broadcasts batches, and solves no equations with zeros", () => {
  expectBothWays(tf.linalg.lstsq, [[[2, 0], [0, 4]], [[[2], [4]], [[4], [16]]]], [[[1], [1]], [[2], [4]]]);
  expect(tf.linalg.lstsq(tf.ones([0, 2]), tf.ones([0, 1])).toArray()).toEqual([[0], [0]]);
});

test("divideNoNan divides integers as divide does", () => {
  expectBothWays(tf.math.divideNoNan, [Int32Array.of(1, 3), Int32Array.of(0, 2)], [0, 1.5]);
});

test("biasAdd takes a matrix with its channels first", () => {
  expectBothWays((x, bias) => tf.nn.biasAdd(x, bias, { dataFormat: "NC" }), [[[1, 2]], [10, 20]], [[11, 22]]);
});
