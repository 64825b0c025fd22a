import { expect, test } from "bun:test";
import * as tf from "../../mod.ts";
import { expectError } from "../support/shared.ts";

const uniform = (attrs) => tf.tidy(() => tf.ops.RandomUniform([8], { dtype: "float32", ...attrs }).toArray());

function seeded(seed, body) {
  tf.setRandomSeed(seed);
  try {
    return tf.tidy(body);
  } finally {
    tf.setRandomSeed(null);
  }
}

test("a seed repeats a run, in which successive draws differ", () => {
  const draws = (seed) => seeded(seed, () => [uniform(), uniform()]);
  for (const seed of [0, 7, -1, 2 ** 40]) {
    expect(draws(seed)).toEqual(draws(seed));
    expect(draws(seed)[0]).not.toEqual(draws(seed)[1]);
    expect(draws(seed)).not.toEqual(draws(seed + 1));
  }
  expect(draws(null)).not.toEqual(draws(null));
  expectError(() => tf.setRandomSeed(0.5), "INVALID_ARGUMENT", /integer/);
});

test("different ops do not share a stream", () => {
  const [plain, cut] = seeded(7, () =>
    [tf.ops.RandomStandardNormal, tf.ops.TruncatedNormal].map((op) =>
      op([50], { dtype: "float32" }).toArray(),
    ),
  );
  expect(plain.filter((value) => cut.includes(value))).toEqual([]);
});

test("clearing the caches restarts an op's own seed, and never replays the global one", () => {
  const twice = (attrs) =>
    seeded(7, () => {
      const first = uniform(attrs);
      tf.clearCaches();
      return [first, uniform(attrs)];
    });
  const [own, global] = [twice({ seed: 1, seed2: 2 }), twice()];
  expect(own[0]).toEqual(own[1]);
  expect(global[0]).not.toEqual(global[1]);
});

test("a step's resources end with it", () =>
  tf.tidy(() => {
    const stack = tf.withStep(() => {
      const handle = tf.ops.StackV2(4, { elem_type: "float32" });
      tf.withStep(() => tf.ops.StackPushV2(handle, 5));
      expect(tf.ops.StackPopV2(handle, { elem_type: "float32" }).item()).toBe(5);
      return handle;
    });
    expectError(() => tf.ops.StackPushV2(stack, 5), "NOT_FOUND");
    expectError(() => tf.withStep(async () => {}), "INVALID_ARGUMENT", /async/);
  }));
