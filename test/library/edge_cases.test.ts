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

// biome-ignore format: a table
test("the everyday array functions take ragged tensors", () => {
  const ids = (rows) => tf.ragged.constant(rows, { dtype: "int32" });
  for (const [f, wanted] of [
    [(x) => tf.identity(x), [[1, 2], [], [3]]],
    [(x) => tf.onesLike(x, { dtype: "bool" }), [[true, true], [], [true]]],
    [(x) => tf.clipByValue(x, 2, 2.5), [[2, 2], [], [2.5]]],
    [(x) => tf.where(tf.math.greater(x, 1), { x, y: 0 }), [[0, 2], [], [3]]],
    [(x) => tf.oneHot(tf.cast(x, "int32"), 3), [[[0, 1, 0], [0, 0, 1]], [], [[0, 0, 0]]]],
    [(x) => tf.concat([x, x], 1), [[1, 2, 1, 2], [], [3, 3]]],
    [(x) => tf.stack([x, x], { axis: 1 }), [[[1, 2], [1, 2]], [[], []], [[3], [3]]]],
    [(x) => tf.gather(x, [2, 0]), [[3], [1, 2]]],
    [(x) => tf.gather(x, 0), [1, 2]],
    [(x) => tf.gather(x, [[2], [1]]), [[[3]], [[]]]],
    [(x) => tf.gather(x, ids([[], [0, 2]])), [[], [[1, 2], [3]]]],
    [(x) => tf.gather([5, 6, 7, 8], tf.cast(x, "int32")), [[6, 7], [], [8]]],
  ]) {
    tf.tidy(() => {
      const x = tf.ragged.constant([[1, 2], [], [3]]);
      using compiled = tf.compile(f);
      f(x).dispose();
      expect([f(x).toArray(), compiled(x).toArray()]).toEqual([wanted, wanted]);
    });
  }
});

test("a ragged or sparse tensor refuses to be a number", () => {
  using x = tf.sparse.fromDense([0, 1]);
  expect(() => x > 0).toThrow("as a JS number");
});

test("a dataset spreads its elements over a library function or a compiled one", () => {
  using pairs = tf.Dataset.fromTensorSlices([Float32Array.of(1, 2), Float32Array.of(10, 20)]);
  using times = tf.compile((a, b) => a.mul(b));
  expect(pairs.map(tf.math.add).toArray()).toEqual([11, 22]);
  expect(pairs.map(times).toArray()).toEqual([10, 40]);
});
