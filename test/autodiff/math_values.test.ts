import { describe, expect, test } from "bun:test";
import * as tf from "../../mod.ts";

const { ops } = tf;

function gradientOf(f, at: unknown, dtype: tf.DType = "float64") {
  return tf.tidy(() => {
    const x = tf.tensor(at, { dtype });
    using tape = new tf.GradientTape();
    tape.watch(x);
    const y = tape.record(() => f(x));
    return tape.gradient(y, x)?.toArray();
  });
}

describe("gradients of math ops", () => {
  test("a cubic has its exact slope", () => {
    expect(gradientOf((x) => ops.Mul(ops.Mul(ops.Mul(x, x), x), 0.1), 7)).toBeCloseTo(14.7, 12);
  });

  test("clipping passes a gradient only within its bounds, which count as inside", () => {
    expect(gradientOf((x) => ops.ClipByValue(x, 0, 1), [-2, 0.5, 3])).toEqual([0, 1, 0]);
    expect(gradientOf((x) => ops.ClipByValue(x, 0, 1), [0, 1])).toEqual([1, 1]);
  });

  test("elements that tie for a maximum share its gradient", () => {
    expect(gradientOf((x) => ops.Max(x, 0), [3, 1, 3])).toEqual([0.5, 0, 0.5]);
    expect(gradientOf((x) => ops.SegmentMax(x, [0, 0, 1]), [3, 3, 1])).toEqual([0.5, 0.5, 1]);
  });

  test("a power of 0 has a finite gradient by its exponent", () => {
    expect(gradientOf((y) => ops.Pow(0, y), [2])).toEqual([0]);
  });

  test("reductions of an empty tensor have an empty gradient", () => {
    for (const reduce of [ops.Sum, ops.Mean, ops.Prod, ops.Max]) {
      expect(gradientOf((x) => reduce(x, 1), [[], []])).toEqual([[], []]);
    }
  });

  test("a float16 mean may be over more elements than a float16 can count", () => {
    const gradient = gradientOf((x) => ops.Mean(x, 0), new Array(2 ** 17).fill(1), "float16") as number[];
    expect(gradient[0]).toBe(2 ** -17);
  });

  test("SparseMatMul gives a bfloat16 factor a bfloat16 gradient", () => {
    const times = (a) => ops.SparseMatMul(a, tf.tensor([[3], [4]]));
    expect(gradientOf(times, [[1, 2]], "bfloat16")).toEqual([[3, 4]]);
  });
});
