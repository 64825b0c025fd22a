import { expect, test } from "bun:test";
import * as tf from "../../mod.ts";

const { and, or, xor, invert, leftShift, rightShift, populationCount } = tf.bitwise;

test("bitwise ops take plain numbers as integers", () => {
  expect(and([12, 10], 6).toArray()).toEqual([4, 2]);
  expect(or([12, 10], 6).toArray()).toEqual([14, 14]);
  expect(xor([12, 10], 6).toArray()).toEqual([10, 12]);
  expect(invert(5).item()).toBe(-6);
  expect(leftShift(100, 1).item()).toBe(200);
  expect(rightShift(-8, 1).item()).toBe(-4);
  expect(populationCount([0, 7, -1]).toArray()).toEqual([0, 3, 32]);
});

test("bitwise ops keep all 64 bits", () => {
  expect(leftShift(1n, 62n).item()).toBe(2n ** 62n);
  expect(invert(tf.tensor(0n, { dtype: "uint64" })).item()).toBe(2n ** 64n - 1n);
});

test("bitwise ops refuse floats", () => {
  expect(() => and(tf.tensor(1), 1)).toThrow(/float32/);
  expect(() => and(1.5, 1)).toThrow(tf.TensorFlowError);
});
