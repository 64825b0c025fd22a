import { describe, expect, test } from "bun:test";
import { native } from "../../ffi/runtime/native.ts";
import * as tf from "../../mod.ts";
import { expectError } from "../support/shared.ts";

const disposed = (...tensors) => tensors.map((tensor) => tensor.disposed);

test("using disposes a tensor, and a tuple as a whole", () => {
  let made: tf.Tensor[];
  {
    using x = tf.tensor([3, 1, 2]);
    using top = tf.ops.TopKV2(x, 2);
    made = [x, ...top];
  }
  expect(disposed(...made)).toEqual([true, true, true]);
});

test("disposing twice is harmless, and every later use says so", () => {
  const x = tf.tensor([1]);
  x.dispose();
  x.dispose();
  const uses = [
    () => x.toArray(),
    () => x.data(),
    () => x.shape,
    () => x.device,
    () => x.add(1),
    () => tf.ops.AddN([x, x]),
    () => tf.copyToDevice(x, "CPU:0"),
  ];
  for (const use of uses) expectError(use, "FAILED_PRECONDITION", /disposed/);
  expect(String(x)).toMatch(/disposed/);
});

test("a result outlives its source, and data outlives its tensor", () => {
  const source = tf.tensor("x".repeat(1000));
  using same = tf.ops.Identity(source);
  const numbers = tf.tensor([1, 2, 3]);
  const data = numbers.data();
  tf.dispose({ source, more: [numbers] });
  native.collect();
  using _other = tf.tensor("y".repeat(1000));
  expect(disposed(source, numbers)).toEqual([true, true]);
  expect([same.item(), [...data]]).toEqual(["x".repeat(1000), [1, 2, 3]]);
});

describe("tidy", () => {
  test("keeps what is returned, however deep, and frees the rest", () => {
    let made: tf.Tensor[];
    const result = tf.tidy(() => {
      made = [0, 1, 2, 3, 4].map((n) => tf.tensor(n));
      const [a, b, c, d] = made;
      const value = { list: [[a], null], map: new Map([["b", b]]), set: new Set([c]), deep: { d } };
      return Object.assign(value, { cycle: value });
    });
    expect(disposed(...made)).toEqual([false, false, false, false, true]);
    tf.dispose(result);
    expect(disposed(...made)).not.toContain(false);
  });

  test("hands what it returns to the tidy around it, and leaves older tensors alone", () => {
    using old = tf.tensor(1);
    let inner: tf.Tensor;
    tf.tidy(() => {
      [inner] = tf.tidy(() => [old.add(1), old]);
      expect(inner.item()).toBe(2);
    });
    expect(disposed(inner, old)).toEqual([true, false]);
  });

  test("frees on a throw, and owns nothing afterwards", () => {
    let inner: tf.Tensor;
    expect(() =>
      tf.tidy(() => {
        inner = tf.tensor(1);
        throw new RangeError("mine");
      }),
    ).toThrow("mine");
    using later = tf.tensor(2);
    tf.tidy(() => {});
    expect(disposed(inner, later)).toEqual([true, false]);
  });

  test("leaves kept tensors, through every level", () => {
    let kept: { a: tf.Tensor[] };
    tf.tidy(
      () =>
        void tf.tidy(() => {
          kept = tf.keep({ a: [tf.tensor(1)] });
          return kept;
        }),
    );
    expect(kept.a[0].item()).toBe(1);
    tf.dispose(kept);
  });

  test("frees all of a long loop", () => {
    const made = [];
    tf.tidy(() => {
      for (let i = 0; i < 10_000; i++) {
        const x = tf.tensor(i);
        if (i % 10) x.dispose();
        else made.push(x);
      }
    });
    expect(disposed(...made)).not.toContain(false);
  });

  test("refuses a function whose body would run after the scope", () => {
    let ran = false;
    expectError(
      () =>
        tf.tidy(async () => {
          ran = true;
        }),
      "INVALID_ARGUMENT",
      /async.*using/,
    );
    expect(ran).toBe(false);
    expectError(() => tf.tidy(() => Promise.reject(new Error("late"))), "INVALID_ARGUMENT", /async/);
    expectError(() => tf.tidy(function* () {}), "INVALID_ARGUMENT", /generator/);
    expectError(() => tf.tidy(3), "INVALID_ARGUMENT", /takes a function/);
  });
});
