import { expect, test } from "bun:test";
import * as tf from "../../mod.ts";
import { expectError } from "../support/shared.ts";

const refuses = (action, pattern) => expectError(action, "INVALID_ARGUMENT", pattern);

test("values bring their dtype", () => {
  const values = [1, 1n, true, "a", [1, 2n], [], new Int16Array(1), [new Float64Array(1)], new Uint8Array(1)];
  expect(values.map((value) => tf.tensor(value).dtype).join(" ")).toBe(
    "float32 int64 bool string int64 float32 int16 float64 uint8",
  );
});

test("a shape lays out flat values, and -1 takes what is left", () => {
  expect(tf.tensor([1, 2, 3, 4], { shape: [-1, 2] }).toArray()).toEqual([
    [1, 2],
    [3, 4],
  ]);
  expect(tf.tensor([1, 2], { dtype: "complex64", shape: [1n] }).item()).toEqual({ re: 1, im: 2 });
  refuses(() => tf.tensor([1, 2, 3], { shape: [2, 2] }), /\[2, 2\] does not fit 3 elements/);
  refuses(() => tf.tensor([1], { shape: [-1, -1] }), /more than one unknown/);
});

test("an empty typed array fits any dtype", () => {
  expect(tf.tensor(new Float32Array(), { dtype: "string" }).shape).toEqual([0]);
});

test("data is copied on its way in and out", () => {
  const source = Float32Array.of(1, 2);
  using x = tf.tensor(source);
  source[0] = 9;
  x.data()[1] = 9;
  expect(x.toArray()).toEqual([1, 2]);
});

test("fromBytes reads a view at any offset, and checks its length", () => {
  expect(tf.fromBytes(Uint8Array.of(9, 1, 0, 2, 0).subarray(1), { dtype: "int16" }).toArray()).toEqual([
    1, 2,
  ]);
  refuses(() => tf.fromBytes(new Uint8Array(3), { dtype: "int16" }), /3 bytes/);
  refuses(() => tf.fromBytes(Uint8Array.of(2), { dtype: "bool" }), /0 or 1/);
  refuses(() => tf.fromBytes(new Uint8Array(24), { dtype: "string" }), /not raw bytes/);
});

test("what is not a tensor's value is refused by its position", () => {
  const loop = [];
  loop.push(loop);
  refuses(
    () =>
      tf.tensor([
        [1, 2],
        [1, 2, 3],
      ]),
    /^Cannot create a tensor: row \[1\] has 3 elements, but row \[0\] has 2$/,
  );
  refuses(() => tf.tensor([1, null]), /element \[1\] is null/);
  refuses(() => tf.tensor([1, "a"]), /element \[1\] is "a"/);
  refuses(() => tf.tensor([tf.tensor(1)]), /Pack/);
  refuses(() => tf.tensor(loop), /hold themselves/);
  refuses(() => tf.tensor("\ud800"), /surrogate/);
  refuses(() => tf.tensor(1, { dtype: "double" }), /Did you mean "float64"/);
  refuses(() => tf.tensor([1, 2]).item(), /has 2/);
});
