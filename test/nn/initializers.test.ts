import { expect, test } from "bun:test";
import * as tf from "../../mod.ts";
import { expectClose } from "./cases.ts";

const { nn } = tf;

function weights(options) {
  using layer = new nn.MultiHeadAttention(4, 2, { useBias: false, dropout: 0.5, ...options });
  return layer.variables.map((variable) => variable.data().join());
}

test("a seed fixes a layer's weights, and they differ from each other", () => {
  expect(weights({ seed: 1 })).toEqual(weights({ seed: 1 }));
  expect(new Set([...weights({ seed: 1 }), ...weights({ seed: 2 })]).size).toBe(10);
});

test("without a seed, layers differ and follow setRandomSeed", () => {
  const two = (seed) => {
    tf.setRandomSeed(seed);
    return [...weights(), ...weights()];
  };
  const [first, again, other, unseeded] = [3, 3, 4, null].map(two);
  expect(again).toEqual(first);
  expect(new Set([...first, ...other, ...unseeded, ...weights({ seed: 3 })]).size).toBe(35);
});

test("each initializer has its stated variance", () => {
  const [glorot, he] = [2 / (9 * (20 + 60)), 2 / (9 * 20)];
  const variances = {
    glorotUniform: glorot,
    glorotNormal: glorot,
    heUniform: he,
    heNormal: he,
    normal: 0.05 ** 2,
    uniform: 0.05 ** 2 / 3,
    ones: 1,
  };
  for (const [name, variance] of Object.entries(variances)) {
    tf.tidy(() =>
      expectClose(nn.initializers[name]([3, 3, 20, 60], { seed: 1 }).square().mean().div(variance), 1, 0.02),
    );
  }
});

test("orthogonal gives orthonormal rows or columns", () => {
  tf.tidy(() => {
    const [wide, tall] = [
      [2, 8],
      [8, 2],
    ].map((shape) => nn.initializers.orthogonal(shape));
    expectClose(wide.matMul(wide, { transposeB: true }), [1, 0, 0, 1]);
    expectClose(tall.matMul(tall, { transposeA: true }), [1, 0, 0, 1]);
  });
});
