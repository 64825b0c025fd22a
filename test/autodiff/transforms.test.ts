import { expect, test } from "bun:test";
import * as tf from "../../mod.ts";

const square = (x) => x.square();

test("grad composes with itself", () => {
  expect(
    tf
      .grad(tf.grad((x) => x.mul(x).mul(x)))(2)
      .item(),
  ).toBe(12);
});

test("valueAndGrad takes a structure, and further arguments", () => {
  const { value, grad } = tf.valueAndGrad(({ a, b }, k) => a.mul(b).mul(k))({ a: 2, b: 3 }, 10);
  expect([value.item(), grad.a.item(), grad.b.item()]).toEqual([60, 30, 20]);
});

test("a pullback can be used many times", () => {
  using result = tf.vjp(square, [1, 2]);
  expect(result.pullback([1, 10]).toArray()).toEqual([2, 40]);
  expect(result.pullback().toArray()).toEqual([2, 4]);
});

test("jvp and jacobian agree", () => {
  expect(tf.jvp(square, [1, 2], [1, 10]).tangent.toArray()).toEqual([2, 40]);
  expect([...tf.jacobian(square)([1, 2]).data()]).toEqual([2, 0, 0, 4]);
});

test("no gradient flows through stopGradient", () => {
  expect(
    tf
      .grad((x) => x.mul(tf.stopGradient(x)))(3)
      .item(),
  ).toBe(3);
});

test("customGradient replaces the way back, and leaves the value", () => {
  const clipped = tf.customGradient((x) => ({ value: x, gradient: (g) => g.clip(-1, 1) }));
  const { value, grad } = tf.valueAndGrad((x) => clipped(x).mul(100))(3);
  expect([value.item(), grad.item()]).toEqual([300, 1]);
});

test("registerGradient gives an op a rule", () => {
  tf.registerGradient("NextIteration", ({ grads: [g] }) => [g.mul(7)]);
  expect(
    tf
      .grad((x) => tf.ops.NextIteration(x))(1)
      .item(),
  ).toBe(7);
});

test("a custom gradient may be given as a pair, as in Python", () => {
  const f = tf.customGradient((x) => [x.mul(2), (g) => g.mul(5)]);
  expect(tf.grad(f)(1).item()).toBe(5);
});
