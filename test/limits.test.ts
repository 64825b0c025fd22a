// Each input here would take gigabytes, or the whole stack, if it were looked at before it is refused.
import { expect, test } from "bun:test";
import { truncateSync, writeFileSync } from "node:fs";
import * as tf from "../mod.ts";
import { scratch } from "./support/process.ts";

const { ops } = tf;

function refuses(action, pattern) {
  expect(action).toThrow(tf.TensorFlowError);
  expect(action).toThrow(pattern);
}

function nested(depth) {
  let value = 1;
  for (let i = 0; i < depth; i++) value = [value];
  return value;
}

test("rank 254 works, and 255 is refused", () => {
  const shape = (rank) => new Array(rank).fill(1);
  using highest = tf.tensor([1], { shape: shape(254) });
  expect(highest.rank).toBe(254);
  refuses(() => tf.tensor([1], { shape: shape(255) }), /254/);
  refuses(() => ops.EnsureShape(1, { shape: shape(255) }), /254/);
  refuses(() => ops.Fill(shape(255), 1), /dimensions/);
});

test("arrays that nest too deep, or hold themselves, are refused", () => {
  const cycle = [];
  cycle.push(cycle);
  using deepest = tf.tensor(nested(254));
  expect(deepest.rank).toBe(254);
  for (const value of [nested(255), nested(100_000), cycle]) refuses(() => tf.tensor(value), /254 deep/);
});

test("nested arrays of over 2^27 elements are refused, in and out", () => {
  const row = new Array(2 ** 14).fill(0);
  refuses(() => tf.tensor(new Array(2 ** 14).fill(row)), /134217728 elements/);
  using empty = tf.tensor([], { shape: [2 ** 28, 0] });
  refuses(() => empty.toArray(), /134217728 elements/);
});

test("a shape that the values do not fill is refused before it is allocated", () => {
  refuses(() => tf.fromBytes(new Uint8Array(4), { dtype: "float32", shape: [2 ** 40] }), /does not fit/);
  refuses(() => tf.tensor([1, 2], { shape: [2 ** 40] }), /shape/);
});

test("a tensor of over 4 GiB is not read at once", () => {
  // The pages are never touched, so they cost nothing.
  using huge = ops.Empty([2 ** 16, 2 ** 16 + 1], { dtype: "uint8" });
  refuses(() => huge.bytes(), /4294967296 bytes/);
});

test("a list of over 2^20 tensors is refused, in and out", () => {
  refuses(() => ops.AddN(new Array(2 ** 20 + 1)), /at most 1048576/);
  refuses(() => ops.Unpack([1], { num: 2 ** 31 }), /from 0 to 1048576/);
});

test("a message of 2 GiB is refused before it is read", () => {
  using dir = scratch();
  writeFileSync(dir.file("graph.pb"), "");
  truncateSync(dir.file("graph.pb"), 2 ** 31);
  refuses(() => tf.Graph.from(dir.file("graph.pb")), /2147483648|2 Gi?B/);
});

test("messages that nest over 100 deep are refused", () => {
  const text = `node { ${"attr { value { func { ".repeat(10_000)}`;
  refuses(() => tf.Graph.from(new TextEncoder().encode(text)), /max depth/);
});
