import { expect, test } from "bun:test";
import * as tf from "../../mod.ts";
import { bindArguments } from "../../src/function/arguments.ts";
import { executeAsync } from "../../src/function/execute_async.ts";
import { TraceCache } from "../../src/function/trace_cache.ts";
import { settledMemory } from "../support/memory.ts";

const t = tf.tensor;
const failure = (promise) =>
  promise.then(
    () => "no error",
    (error) => error.message,
  );

test("many runs at once each get their own result, and leave nothing behind", async () => {
  using f = tf.compile((x) => ({ y: x.mul(2) }));
  const inputs = Array.from({ length: 100 }, (_, i) => t(i));
  (await f.runAsync(inputs[0])).y.dispose();
  const before = settledMemory().tensors;
  const results = await Promise.all(inputs.map((x) => f.runAsync(x)));
  expect(results.map(({ y }) => y.item())).toEqual(inputs.map((_, i) => 2 * i));
  tf.dispose(results);
  expect(tf.memory().tensors).toBeLessThanOrEqual(before);
});

test("the function, its inputs and its Variables may be disposed during a run", async () => {
  const v = new tf.Variable(10);
  const f = tf.compile((x) => x.add(v));
  const x = t(1);
  const running = f.runAsync(x);
  for (const each of [f, x, v]) each.dispose();
  expect((await running).item()).toBe(11);
});

test("a failure rejects, and so does a run under a tape or in a trace", async () => {
  using f = tf.compile((x) => tf.ops.CheckNumerics(x, { message: "bad value" }));
  expect(await failure(f.runAsync(t(Number.NaN)))).toContain("bad value");
  const refusals = [];
  const tryInside = (x) => {
    refusals.push(failure(f.runAsync(x)));
    return x.mul(2);
  };
  tf.grad(tryInside)(t(1));
  using outer = tf.compile(tryInside);
  outer(t(1));
  expect(await refusals[0]).toContain("gradient tape");
  expect(await refusals[1]).toContain("being built");
});

test("with async execution on, a run sees the ops queued before it", async () => {
  using v = new tf.Variable(1);
  using f = tf.compile((x) => x.add(v));
  tf.setAsyncExecution(true);
  try {
    v.assign(5);
    expect((await f.runAsync(t(1).add(1))).item()).toBe(7);
  } finally {
    tf.setAsyncExecution(false);
  }
});

test("a signal stops a loop that would never end", async () => {
  const forever = (x) =>
    tf.whileLoop(
      (y) => y.greater(0),
      (y) => y.add(1),
      x,
    );
  using traces = new TraceCache("forever", forever);
  const bound = bindArguments([t(1)]);
  const { program } = traces.get(bound);
  const signal = AbortSignal.timeout(50);
  const error = await executeAsync(program, [...bound.inputs, ...program.captures], { signal }).catch(
    (e) => e,
  );
  expect(error).toBe(signal.reason);
});
