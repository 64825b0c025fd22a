import { describe, expect, test } from "bun:test";
import * as tf from "../../mod.ts";
import { expectError } from "../support/shared.ts";

const t = tf.tensor;
const ragged = (rows) =>
  tf.RaggedTensor.fromRowLengths(
    t(rows.flat()),
    t(
      rows.map(({ length }) => BigInt(length)),
      { dtype: "int64" },
    ),
  );
const diagonal = (values, size = 4) =>
  new tf.SparseTensor(
    values.map((_, i) => [i, i]),
    values,
    [size, size],
  );
const doubled = (x) => x.withValues(x.values.mul(2));
const dense = (x) => x.toTensor().toArray();

describe("compile", () => {
  test("traces once, whatever the number of values or rows", () => {
    let traces = 0;
    using f = tf.compile(({ a, b }) => ++traces && [doubled(a), doubled(b)]);
    f({ a: ragged([[1]]), b: diagonal([1]) });
    const [a, b] = f({ a: ragged([[1, 2], [3]]), b: diagonal([1, 2], 2) });
    expect([dense(a), dense(b), b.shape, traces]).toEqual([
      [
        [2, 4],
        [6, 0],
      ],
      [
        [2, 0],
        [0, 4],
      ],
      [2, 2],
      1,
    ]);
  });

  test("traces again only for the sizes that the function reads", () => {
    let traces = 0;
    using width = tf.compile((x) =>
      x.values
        .sum()
        .div(x.shape[1])
        .add(0 * traces++),
    );
    expect([diagonal([4]), diagonal([4, 4]), diagonal([4], 2)].map((x) => width(x).item())).toEqual([
      1, 2, 2,
    ]);
    expect(traces).toBe(2);
    using mean = tf.compile((x) => x.values.sum().div(x.values.size));
    expect([[[1, 3]], [[1, 2, 6]]].map((rows) => mean(ragged(rows)).item())).toEqual([2, 3]);
  });

  test("takes them in a signature, and asynchronously", async () => {
    const signature = [
      { kind: "ragged", dtype: "float32", shape: [null, null] },
      { kind: "sparse", dtype: "float32", shape: [4, null] },
    ];
    using f = tf.compile((a, b) => a.withValues(a.values.add(b.values.sum())), { signature });
    expect(dense(await f.runAsync(ragged([[1], [2, 3]]), diagonal([10])))).toEqual([
      [11, 0],
      [12, 13],
    ]);
    expectError(
      () => f(ragged([[1]]), diagonal([1], 2)),
      "INVALID_ARGUMENT",
      "input 1 is sparse float32 [2, 2]",
    );
    expectError(() => f(t([[1]]), diagonal([1])), "INVALID_ARGUMENT", "the signature has ragged float32");
  });
});

for (const [mode, wrap] of Object.entries({ eagerly: (f) => f, traced: tf.compile })) {
  describe(mode, () => {
    test("cond returns composites of different sizes", () => {
      const f = wrap((p) =>
        tf
          .cond(
            p,
            () => diagonal([1], 1),
            () => diagonal([2, 3], 2),
          )
          .toTensor(),
      );
      expect([true, false].map((p) => f(t(p)).toArray())).toEqual([
        [[1]],
        [
          [2, 0],
          [0, 3],
        ],
      ]);
    });

    test("whileLoop carries one that grows", () => {
      const grown = (x) =>
        tf.RaggedTensor.fromRowLengths(x.values.concat(x.values), x.rowLengths().concat(x.rowLengths()));
      const f = wrap(
        (x) =>
          tf.whileLoop(
            ({ i }) => i.less(2),
            ({ i, x }) => ({ i: i.add(1), x: grown(x) }),
            { i: 0, x },
          ).x,
      );
      expect(dense(f(ragged([[1, 2]])))).toEqual([
        [1, 2],
        [1, 2],
        [1, 2],
        [1, 2],
      ]);
    });

    test("a composite's gradient is a composite of the same layout", () => {
      const f = wrap((x) => x.withValues(x.values.square()));
      expect(dense(tf.grad(f)(ragged([[1, 2], [3]])))).toEqual([
        [2, 4],
        [6, 0],
      ]);
      expect(dense(wrap(tf.grad(f))(diagonal([1, 2], 2)))).toEqual([
        [2, 0],
        [0, 4],
      ]);
      expect(dense(tf.jvp(f, ragged([[1], [3]]), ragged([[1], [10]])).tangent)).toEqual([[2], [60]]);
    });
  });
}

test("disposing a gradient leaves its source whole", () => {
  using x = ragged([[1, 2], [3]]);
  using tape = new tf.GradientTape();
  tape.watch(x);
  tape
    .gradient(
      tape.record(() => doubled(x)),
      x,
    )
    .dispose();
  expect(dense(x)).toEqual([
    [1, 2],
    [3, 0],
  ]);
});

test("scan refuses them", () => {
  expectError(
    () => tf.scan((sum) => [sum, null], 0, ragged([[1]])),
    "INVALID_ARGUMENT",
    "takes dense tensors",
  );
});
