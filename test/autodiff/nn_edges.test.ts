import { expect, test } from "bun:test";
import * as tf from "../../mod.ts";
import { raw as ops } from "../../src/ops/raw.ts";
import { spread } from "./nn_inputs.ts";

const gradientOfSum = (f, x) => tf.grad((v) => f(v).sum())(x);

test("a half-precision image gets a half-precision gradient from every resize", () => {
  tf.tidy(() => {
    const image = spread([1, 2, 2, 1]).cast("float16");
    for (const resize of [ops.ResizeBilinear, ops.ResizeBicubic, ops.ResizeNearestNeighbor]) {
      const gradient = gradientOfSum((x) => resize(x, [4, 4]), image);
      expect(gradient.dtype).toBe("float16");
      expect(gradient.cast("float32").sum().item()).toBeCloseTo(16, 1);
    }
  });
});

test("the top none of a row, and the top of no rows, have a gradient of zeros", () => {
  tf.tidy(() => {
    expect(gradientOfSum((x) => ops.TopKV2(x, 0)[0], spread([1, 2])).toArray()).toEqual([[0, 0]]);
    expect(gradientOfSum((x) => ops.TopKV2(x, 1)[0], spread([0, 2])).shape).toEqual([0, 2]);
  });
});

test("a logit masked with -Infinity gets a gradient of zero", () => {
  tf.tidy(() => {
    const loss = (x) => ops.SparseSoftmaxCrossEntropyWithLogits(x, [0])[0];
    expect(gradientOfSum(loss, tf.tensor([[0, 0, -Infinity]])).toArray()).toEqual([[-0.5, 0.5, 0]]);
  });
});

test("black and grey pixels, which have no hue, have a finite gradient", () => {
  tf.tidy(() => {
    const gradient = gradientOfSum(
      ops.RGBToHSV,
      tf.tensor([
        [0, 0, 0],
        [0.5, 0.5, 0.5],
      ]),
    );
    expect(gradient.toArray()).toEqual([
      [1, 0, 0],
      [3, 0, -2],
    ]);
  });
});

test("the second derivative of the CTC loss is an error, not a zero", () => {
  tf.tidy(() => {
    const loss = (x) => ops.CTCLoss(x, [[0, 0]], [0], [2])[0];
    const logits = spread([2, 1, 2], "float32");
    expect(() => gradientOfSum((x) => gradientOfSum(loss, x), logits)).toThrow("no second derivative");
  });
});
