import { expect, test } from "bun:test";
import * as tf from "../../mod.ts";

const { ops } = tf;

function gradientOf(source, f) {
  using tape = new tf.GradientTape();
  tape.watch(source);
  return tape.gradient(tape.record(f), source, { sparse: true });
}

const table = () =>
  new tf.Variable([
    [1, 2],
    [3, 4],
    [5, 6],
  ]);

test("ResourceGather: a lookup in a variable gives only the rows that were read", () => {
  tf.tidy(() => {
    using weights = table();
    const gradient = gradientOf(weights, () =>
      weights
        .sparseRead([[2], [0], [2]])
        .square()
        .sum(),
    );
    expect(gradient).toBeInstanceOf(tf.IndexedSlices);
    expect(gradient.indices.toArray()).toEqual([2, 0, 2]);
    expect(gradient.denseShape.toArray()).toEqual([3, 2]);
    expect(gradient.toDense().toArray()).toEqual([
      [2, 4],
      [0, 0],
      [20, 24],
    ]);
  });
});

test("ResourceGather: a lookup in batches gives a dense gradient", () => {
  tf.tidy(() => {
    using weights = table();
    const read = () => ops.ResourceGather(weights, [[1], [0], [1]], { dtype: "float32", batch_dims: 1 });
    expect(gradientOf(weights, () => read().square().sum()).toArray()).toEqual([
      [0, 4],
      [6, 0],
      [0, 12],
    ]);
  });
});

test("ResourceGatherNd: an element that is read twice gets both gradients", () => {
  tf.tidy(() => {
    using weights = table();
    const read = () =>
      ops.ResourceGatherNd(
        weights,
        [
          [1, 1],
          [1, 1],
        ],
        { dtype: "float32" },
      );
    expect(gradientOf(weights, () => read().square().sum()).toArray()).toEqual([
      [0, 0],
      [0, 16],
      [0, 0],
    ]);
  });
});

test("a lookup of no rows gives a gradient of zeros", () => {
  tf.tidy(() => {
    const x = tf.tensor([1, 2]);
    const none = tf.zeros([0, 3], { dtype: "int32" });
    expect(
      gradientOf(x, () => ops.GatherV2(x, none, 0).sum())
        .toDense()
        .toArray(),
    ).toEqual([0, 0]);
  });
});

test("PreventGradient refuses with its message", () => {
  using x = tf.tensor(2);
  const differentiate = () =>
    tf.tidy(() => gradientOf(x, () => ops.PreventGradient(x, { message: "not smooth" })));
  expect(differentiate).toThrow(/PreventGradient: "not smooth"/);
});

test("CheckNumerics checks the gradient too", () => {
  using x = tf.tensor(0);
  const differentiate = () =>
    tf.tidy(() => gradientOf(x, () => ops.CheckNumerics(x, { message: "root" }).sqrt()));
  expect(differentiate).toThrow(/gradient of the check "root"/);
});
