import { expect, test } from "bun:test";
import * as tf from "../../mod.ts";
import { settledMemory } from "../support/memory.ts";
import { runScript } from "../support/process.ts";
import { expectError } from "../support/shared.ts";

const t = tf.tensor;

test("a function is traced once for each dtype, shape and JS value", () => {
  let traces = 0;
  using f = tf.compile((x, k) => {
    traces++;
    return x.mul(k);
  });
  const calls = [
    [t([1]), 2],
    [t([5]), 2],
    [Float32Array.of(7), 2],
    [t([1, 2]), 2],
    [t([1]), 3],
    [t([1n]), 3],
  ];
  expect(calls.map((args) => [f(...args).toArray(), traces])).toEqual([
    [[2], 1],
    [[10], 1],
    [[14], 1],
    [[2, 4], 2],
    [[3], 3],
    [[3n], 4],
  ]);
});

test("structures go in and come out, with what is not a tensor as it was", () => {
  using f = tf.compile(({ a, rest: [b] }) => ({
    sum: a.add(b),
    both: [a, a],
    top: tf.ops.TopKV2(b, 1),
    label: "x",
    none: null,
  }));
  using out = f({ a: t([1, 2]), rest: [t([30, 10])] });
  expect([out.sum.toArray(), out.both[1].toArray(), out.top.indices.toArray(), out.label, out.none]).toEqual([
    [31, 12],
    [1, 2],
    [0],
    "x",
    null,
  ]);
});

test("a signature converts JS values, and serves every size with one trace", () => {
  const shapes = [];
  const record = (x) => shapes.push(x.shape) && x.sum();
  using f = tf.compile(record, { signature: [{ dtype: "int64", shape: [null] }] });
  expect([f([1, 2]).item(), f([1, 2, 3]).item(), shapes]).toEqual([3n, 6n, [[-1]]]);
  expectError(() => f([[1]]), "INVALID_ARGUMENT", /int64 \[1, 1\].*int64 \[\?\]/);
  expectError(() => f(), "INVALID_ARGUMENT", /array of 1/);
});

test("captured tensors outlive their disposal, and captured variables are read at each call", () => {
  const c = t([10]);
  using v = new tf.Variable([1]);
  using f = tf.compile(() => c.add(v));
  f();
  c.dispose();
  v.assign([2]);
  expect(f().toArray()).toEqual([12]);
});

test("variables that are arguments are told apart by identity", () => {
  using bump = tf.compile((v) => void v.assignAdd(1));
  const [a, b] = [new tf.Variable(0), new tf.Variable(0)];
  for (const v of [a, b, a]) bump(v);
  expect([a.item(), b.item()]).toEqual([2, 1]);
});

test("side effects happen in program order, even if no result needs them", () => {
  using v = new tf.Variable(1);
  using f = tf.compile(() => {
    const seen = [v.read()];
    for (let i = 1; i <= 20; i++) seen.push(v.assign(v.mul(2).sub(i % 2)).read());
    v.assign(-1);
    return tf.ops.Pack(seen);
  });
  const want = [1];
  for (let i = 1; i <= 20; i++) want.push(2 * want.at(-1) - (i % 2));
  expect([f().toArray(), v.item()]).toEqual([want, -1]);
});

test("random ops differ from call to call, and repeat after the same seed", () => {
  using f = tf.compile(() => tf.randomUniform([4]));
  expect(f().toArray()).not.toEqual(f().toArray());
  const series = () => {
    tf.setRandomSeed(5);
    return [f().toArray(), f().toArray()];
  };
  const [first, second] = [series(), series()];
  tf.setRandomSeed(null);
  expect(first).toEqual(second);
  expect(first[0]).not.toEqual(first[1]);
});

test("compiled functions call each other, and work in graphs", () => {
  using square = tf.compile((x) => x.mul(x));
  using outer = tf.compile((x) => square(square(x)).add(square(x)));
  expect(outer(t(2)).item()).toBe(20);
  using graph = new tf.Graph();
  const y = graph.build(() => outer(tf.placeholder("float32", { shape: [], name: "x" })));
  using session = new tf.Session(graph);
  expect(session.run([y], { x: 3 })[0].item()).toBe(90);
});

test("a Variable made in the first trace is initialised once, and none may be made later", () => {
  let w = null;
  using f = tf.compile((x) => {
    w ??= new tf.Variable(tf.randomUniform(tf.ops.Shape(x)).add(x));
    return w.assignAdd(x).read();
  });
  const x = t([10]);
  const [first, second] = [f(x).item(), f(x).item()];
  expect(Math.floor(first)).toBe(20);
  expect(second - first).toBeCloseTo(10, 4);
  using careless = tf.compile((y) => new tf.Variable(1).add(y));
  careless(t(1));
  expectError(() => careless(t([1])), "FAILED_PRECONDITION", /only its first trace/);
});

test("a traced tensor has no value, inside its trace or after it", () => {
  expectError(() => tf.compile((x) => x.item())(t(1)), "FAILED_PRECONDITION", /symbolic.*tf\.cond/);
  let leaked = t(0);
  using f = tf.compile((x) => {
    leaked = x.add(1);
    return x;
  });
  f(t(1));
  for (const use of [() => leaked.add(1), () => leaked.toArray(), () => tf.compile(() => leaked.neg())()]) {
    expectError(use, "FAILED_PRECONDITION", /trace of/);
  }
});

test("async functions, endless recursion and use after dispose are refused", () => {
  expectError(() => tf.compile(async () => 1), "INVALID_ARGUMENT", /async/);
  const endless = tf.compile((x) => endless(x));
  expectError(() => endless(t(1)), "INVALID_ARGUMENT", /calls itself/);
  endless.dispose();
  expectError(() => endless(t(1)), "FAILED_PRECONDITION", /disposed/);
});

test("a failure while it runs names the function, and leaves it usable", () => {
  const lookUp = (i) => tf.ops.GatherV2([1, 2], i, 0);
  using f = tf.compile(lookUp);
  expectError(() => f(t(9n)), "INVALID_ARGUMENT", /^Cannot run lookUp: .*not in \[0, 2\)/);
  expect(f(t(1n)).item()).toBe(2);
});

test("a function that keeps retracing gets one warning, and a bounded cache", () => {
  const { stdout, stderr } = runScript(`
    let traces = 0;
    const f = tf.compile((k) => (traces++, tf.constant(k)));
    for (let k = 0; k < 70; k++) f(k);
    f(69), f(0);
    console.log(traces);`);
  expect([stdout, stderr.match(/retracing/g)?.length]).toEqual(["71\n", 1]);
});

test("disposing a function frees all that it held", () => {
  const before = settledMemory();
  tf.tidy(() => {
    using v = new tf.Variable([1, 2]);
    const c = t([3, 4]);
    using f = tf.compile((x) =>
      tf
        .cond(
          x.sum().greater(0),
          () =>
            x
              .mul(v)
              .mul(c)
              .add(t([1, 1])),
          () => x,
        )
        .sum(),
    );
    tf.grad(f)([1, 1]);
    expectError(() => tf.compile(() => c.add(t(1)).item())(), "FAILED_PRECONDITION");
  });
  expect(tf.memory()).toEqual(before);
});
