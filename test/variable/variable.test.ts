import { expect, test } from "bun:test";
import * as tf from "../../mod.ts";
import { expectError } from "../support/shared.ts";

test("assignments change a Variable, and not what was read from it", () => {
  using v = new tf.Variable([1, 2]);
  using before = v.read();
  expect(v.assign([5, 6]).assignAdd([2, 2]).assignSub([1, 0]).toArray()).toEqual([6, 8]);
  expect(before.toArray()).toEqual([1, 2]);
});

test("a value of the wrong shape is refused and loses nothing", () => {
  using v = new tf.Variable([1, 2], { name: "w" });
  expectError(() => v.assign([1, 2, 3]), "INVALID_ARGUMENT", /"w"/);
  expect(v.toArray()).toEqual([1, 2]);
});

test("scatters and sparse reads touch the rows that are named", () => {
  using v = new tf.Variable([1, 2, 3]);
  v.scatterUpdate([0], [10]).scatterAdd([1, 1], [1, 2]).scatterSub([2], [3]);
  expect(v.sparseRead([2, 1, 0]).toArray()).toEqual([0, 5, 10]);
});

test("a scalar Variable is both a resource input and a tensor input", () => {
  using v = new tf.Variable(3);
  tf.ops.ResourceApplyGradientDescent(v, 0.5, 2);
  expect([v.shape, v.item(), tf.ops.Mul(v, v).item()]).toEqual([[], 2, 4]);
});

test("Variables with one name are independent, and outlive a tidy", () => {
  const made = [];
  tf.tidy(() => void made.push(new tf.Variable(1, { name: "w" }), new tf.Variable(2, { name: "w" })));
  made[0].assignAdd(10);
  expect(made.map((v) => v.item())).toEqual([11, 2]);
});

test("a Variable prints its value, and says when it is disposed", () => {
  const v = new tf.Variable([7, 8], { name: "w" });
  expect(String(v)).toMatch(/"w"[\s\S]*7, 8/);
  v.dispose();
  expectError(() => v.read(), "FAILED_PRECONDITION", /disposed/);
});

test("a scatter with an index out of range changes no row", () => {
  using v = new tf.Variable([1, 2]);
  expectError(() => v.scatterUpdate([0, 5], [9, 8]), "INVALID_ARGUMENT", /Cannot scatter.*5/);
  expect(v.toArray()).toEqual([1, 2]);
});

test("trainable must be a boolean", () => {
  expectError(() => new tf.Variable(1, { trainable: "no" }), "INVALID_ARGUMENT", /trainable/);
});
