import { expect, test } from "bun:test";
import * as tf from "../../mod.ts";
import { settledMemory } from "../support/memory.ts";
import { expectError } from "../support/shared.ts";

test("nested tapes give a second derivative, and only a persistent one gives two gradients", () => {
  using x = new tf.Variable(2);
  using outer = new tf.GradientTape({ persistent: true });
  using inner = new tf.GradientTape();
  const cube = () => x.mul(x).mul(x);
  const slope = outer.record(() => inner.gradient(inner.record(cube), x));
  expect(outer.gradient(slope, x).item()).toBe(12);
  expect(outer.gradient(slope, x, { upstream: 2 }).item()).toBe(24);
  expectError(() => inner.gradient(slope, x), "FAILED_PRECONDITION", /persistent/);
});

test("gradients mirror their sources, with null for what is frozen or paused", () => {
  const [a, b, c] = [true, false, true].map((trainable) => new tf.Variable(2, { trainable }));
  using tape = new tf.GradientTape();
  const y = tape.record(() => a.mul(b).mul(tape.pause(() => c.square())));
  const found = tape.gradient(y, { a, rest: [b, c] });
  expect([found.a.item(), ...found.rest]).toEqual([8, null, null]);
});

test("tidy and using inside a recording leave the tape what it needs, and it frees it all", () => {
  const before = settledMemory().tensors;
  tf.tidy(() => {
    using x = new tf.Variable(3);
    using tape = new tf.GradientTape();
    const y = tape.record(() => {
      using square = tf.tidy(() => x.mul(2).square());
      return square.mul(x);
    });
    expect(tape.gradient(y, x).item()).toBe(108);
  });
  expect(tf.memory().tensors).toBeLessThanOrEqual(before);
});

test("an op with no rule names itself", () => {
  const f = tf.grad((x) => tf.ops.Dilation2DBackpropInput(x, x.sum(0), x, attrs));
  const attrs = { strides: [1, 1, 1, 1], rates: [1, 1, 1, 1], padding: "SAME" };
  expectError(() => f([[[[1]]]]), "NOT_FOUND", /Dilation2DBackpropInput/);
});

test("a tape of 100,000 ops gives its gradient", () => {
  const chain = (x) => Array.from({ length: 100_000 }).reduce((y) => y.neg(), x);
  expect(tf.grad(chain)(1).item()).toBe(1);
}, 60_000);

test("lookups in a million rows give a gradient of only those rows", () => {
  using table = new tf.Variable(() => tf.zeros([1_000_000, 2]));
  using tape = new tf.GradientTape();
  const y = tape.record(() => table.gather([5, 999_999]).add(table.gather([5])));
  const found = tape.gradient(y, table, { sparse: true });
  expect(found.values.shape).toEqual([3, 2]);
  table.scatterSub(found.indices, found.values);
  expect([...table.gather([5, 6, 999_999]).data()]).toEqual([-3, -3, 0, 0, -1, -1]);
});
