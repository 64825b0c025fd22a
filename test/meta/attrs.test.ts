import { expect, test } from "bun:test";
import { decodeAttr, encodeAttr } from "../../meta/attr_value.ts";
import { checkAttr } from "../../meta/attrs.ts";
import * as tf from "../../mod.ts";
import { expectError } from "../support/shared.ts";

const refuses = (action, pattern) => expectError(action, "INVALID_ARGUMENT", pattern);
const check = (type, value, rest = {}) => checkAttr("Op", { name: "a", type, ...rest }, value);
const data = { dtype: "uint8", shape: [2], content: Uint8Array.of(1, 2) };

const KINDS = {
  string: { good: ["", "日本\0", Uint8Array.of(255)], bad: [1, null, "\ud800"] },
  int: { good: [0, -1, 2 ** 53 - 1, 2n ** 63n - 1n, -(2n ** 63n)], bad: [1.5, "1", NaN, 2n ** 63n, true] },
  float: { good: [0.1, -0, Infinity, NaN], bad: ["1", null] },
  bool: { good: [true, false], bad: [1, "true"] },
  type: { good: ["float32", "quint8"], bad: [1, "float", "toString"] },
  shape: {
    good: [null, [], [-1], [0, 3]],
    bad: [3, [-2], [1.5], new Array(255).fill(1), [2 ** 40, 2 ** 40]],
  },
  tensor: { good: [data], bad: [null, {}, { content: 1 }, { ...data, dtype: "string" }] },
  func: { good: [{ name: "f" }], bad: [1, null, {}] },
};

for (const [kind, { good, bad }] of Object.entries(KINDS)) {
  const list = `list(${kind})`;
  test(`${kind} attrs survive encoding, alone and in lists`, () => {
    for (const value of good) expect(decodeAttr(encodeAttr(kind, check(kind, value)))).toEqual(value);
    for (const values of [good, []])
      expect(decodeAttr(encodeAttr(list, check(list, values)))).toEqual(values);
  });
  test(`a wrong ${kind} attr is refused by name and index`, () => {
    for (const value of bad) {
      refuses(() => check(kind, value), /^Cannot run Op: attr a /);
      refuses(() => check(list, [good[0], value]), /^Cannot run Op: attr a\[1\] /);
    }
    refuses(() => check(list, 7), /must be an array/);
  });
}

test("other spellings of a value are taken", () => {
  expect(check("shape", [null, 2n])).toEqual([-1, 2]);
  expect(check("list(int)", Int32Array.of(1, 2))).toEqual([1, 2]);
  expect(check("func", "f")).toEqual({ name: "f" });
});

test("allowed values and minimums hold", () => {
  refuses(() => check("string", "same", { allowed: ["SAME", "VALID"] }), /Did you mean "SAME"/);
  refuses(() => check("type", "bool", { allowed: ["int32"] }), /one of int32/);
  refuses(() => check("int", 0, { minimum: 1 }), /at least 1, not 0/);
  refuses(() => check("list(int)", [1], { minimum: 4 }), /at least 4 elements/);
});

test("each kind reaches TensorFlow", () => {
  const { ops } = tf;
  expect(ops.StringJoin(["a", "b"], { separator: Uint8Array.of(0) }).item()).toBe("a\0b");
  expect(ops.Pack([[1], [2]], { axis: 1n }).shape).toEqual([1, 2]);
  expect(ops.LeakyRelu(-2, { alpha: 0.5 }).item()).toBe(-1);
  expect(ops.Bucketize([0, 5], { boundaries: [1, 2.5] }).toArray()).toEqual([0, 2]);
  expect(ops.Const({ dtype: "string", value: tf.tensor(["a", ""]) }).toArray()).toEqual(["a", ""]);
});

test("an inferred attr may be given, and must agree", () => {
  using x = tf.tensor(1);
  expect(tf.ops.AddN([x, x], { N: 2, T: "float32", name: "sum" }).item()).toBe(2);
  refuses(() => tf.ops.AddN([x, x], { N: 3 }), /has 2 tensors, but attr N is 3/);
  refuses(() => tf.ops.Neg(x, { T: "int32" }), /x is float32, but attr T is int32/);
});
