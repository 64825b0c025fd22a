import { expect, test } from "bun:test";
import * as tf from "../../mod.ts";
import { settledMemory } from "../support/memory.ts";
import { runScript } from "../support/process.ts";
import { expectError } from "../support/shared.ts";

test("allocate lends its memory for the callback only", () => {
  let lent = null;
  using x = tf.allocate({ dtype: "int64", shape: [2, 1] }, (data) => {
    lent = data.fill(-5n);
  });
  expect([x.toArray(), lent.length]).toEqual([[[-5n], [-5n]], 0]);
  expect(tf.allocate({ dtype: "bool", shape: [2] }, (data) => data.set([7, 0])).bytes()).toEqual(
    Uint8Array.of(1, 0),
  );
  expect(tf.allocate({ dtype: "float32", shape: [0, 3] }, () => {}).shape).toEqual([0, 3]);
});

test("a view shares the tensor's memory, and outlives the tensor", () => {
  const x = tf.range(100_000).add(1);
  const [view, other] = [x.view(), x.view()];
  view[0] = 42;
  expect(other[0]).toBe(42);
  const tail = view.subarray(99_999);
  x.dispose();
  settledMemory();
  tf.tidy(() => void tf.zeros([100_000], { dtype: "int32" }));
  expect([...tail]).toEqual([100_000]);
});

test("views that are dropped are reclaimed", () => {
  const { stdout } = runScript(`
    let peak = 0;
    for (let i = 0; i < 500; i++) {
      using x = tf.ones([1_000_000]);
      x.view();
      peak = Math.max(peak, process.memoryUsage().rss);
    }
    console.log(peak);`);
  expect(Number.parseInt(stdout, 10)).toBeLessThan(1e9);
});

test("what no typed array can show is refused", () => {
  expectError(() => tf.tensor(["a"]).view(), "INVALID_ARGUMENT", /string/);
  expectError(() => tf.allocate({ dtype: "bfloat16", shape: [1] }, () => {}), "INVALID_ARGUMENT", /bfloat16/);
  expectError(() => tf.allocate({ dtype: "int8", shape: [-1] }, () => {}), "INVALID_ARGUMENT", /fully known/);
  expectError(() => tf.allocate({ dtype: "int8", shape: [2 ** 40] }, () => {}), "INVALID_ARGUMENT", /over/);
});
