import { describe, expect, test } from "bun:test";
import { setTimeout as sleep } from "node:timers/promises";
import * as tf from "../../mod.ts";
import { scratch } from "../support/process.ts";
import { writeModel } from "./models.ts";

function load() {
  using dir = scratch();
  return tf.loadModel(writeModel(dir.path));
}

const range = (length) => Array.from({ length }, (_, i) => i);
const values = (outputs) => JSON.parse(JSON.stringify(outputs));

describe("tf.batched", () => {
  test("joins concurrent calls, up to maxBatch rows, and gives each its own", async () => {
    using model = load();
    using shared = tf.batched(model, { maxBatch: 8 });
    const results = await Promise.all(
      range(8).map((i) =>
        shared.runAsync({
          x:
            i % 2
              ? tf.tensor([
                  [i, 1],
                  [0, 0],
                ])
              : [
                  [i, 1],
                  [0, 0],
                ],
        }),
      ),
    );
    expect(results.map(values)).toEqual(range(8).map((i) => ({ y: [i + 1, 0], rows: [8, 8] })));
    expect(values(await shared.runAsync({ x: range(9).map((i) => [i]) })).rows[0]).toBe(9);
  });

  test("joins only rows of one shape, and only calls that want the same outputs", async () => {
    using model = load();
    using shared = tf.batched(model);
    const calls = [[{ x: [[1]] }], [{ x: [[1, 2]] }], [{ x: [[3]] }], [{ x: [[4]] }, { outputs: ["y"] }]];
    expect((await Promise.all(calls.map((args) => shared.runAsync(...args)))).map(values)).toEqual([
      { y: [1], rows: [2] },
      { y: [3], rows: [1] },
      { y: [3], rows: [2] },
      { y: [4] },
    ]);
  });

  test("does not keep a lone caller waiting", async () => {
    using model = load();
    using shared = tf.batched(model, { maxWait: 3_600_000 });
    for (const i of range(3))
      expect(values(await shared.runAsync({ x: [[i]] }))).toEqual({ y: [i], rows: [1] });
  });

  test("copies inputs at the call, strings too", async () => {
    using model = load();
    using shared = tf.batched(model);
    const [x, a] = [tf.tensor([[5]]), BigInt64Array.of(6n)];
    const calls = [shared.runAsync({ x }), shared.runAsync({ a, b: [2] }, { signature: "divide" })];
    const echoes = ["é", ""].map((s) => shared.runAsync({ s: [s] }, { signature: "echo" }));
    x.dispose();
    a.fill(0n);
    expect((await Promise.all(calls)).map(values)).toEqual([{ y: [5], rows: [1] }, { quotient: [3] }]);
    expect((await Promise.all(echoes)).map(({ s }) => s.toArray())).toEqual([["é"], [""]]);
  });

  test("keeps one caller's bad input, abort or timeout from the rest, and leaks nothing", async () => {
    using model = load();
    using shared = tf.batched(model);
    const divide = (a, b, options) => shared.runAsync({ a, b }, { signature: "divide", ...options });
    tf.dispose(await Promise.all([divide([1], [1]), divide([1], [1])]));
    const before = tf.memory().tensors;
    const [early, late] = [new AbortController(), new AbortController()];
    const calls = [
      divide([4], [2]),
      divide([1], [0]),
      divide([1.5], [1]),
      divide([1], [1], { signal: early.signal }),
      divide([1], [1], { signal: late.signal }),
      shared.runAsync({ c: [1] }),
      divide([9], [3], { timeout: 60_000 }),
    ];
    const outcomes = Promise.allSettled(calls);
    early.abort(new Error("early"));
    queueMicrotask(() => late.abort(new Error("late")));
    const results = await outcomes;
    expect(results.map(({ value, reason }) => (value ? values(value) : reason.message))).toEqual([
      { quotient: [2] },
      expect.stringMatching(/division by zero/),
      expect.stringMatching(/1\.5/),
      "early",
      "late",
      expect.stringMatching(/no input "c"/),
      { quotient: [3] },
    ]);
    tf.dispose(results);
    for (let i = 0; i < 200 && tf.memory().tensors > before; i++) await sleep(10);
    expect(tf.memory().tensors).toBeLessThanOrEqual(before);
  });

  test("runs calls alone where the outputs have no row for each", async () => {
    using model = load();
    using shared = tf.batched(model);
    const each = (signature) =>
      Promise.all(
        [
          [1, 0],
          [0, 0, 3],
        ].map((v) => shared.runAsync({ v }, { signature })),
      );
    expect((await each("total")).map(values)).toEqual([{ total: 1 }, { total: 3 }]);
    expect((await each("positive")).map(values)).toEqual([{ kept: [1] }, { kept: [3] }]);
  });

  test("bounds its queue, and finishes what waits when it is disposed", async () => {
    using model = load();
    const shared = tf.batched(model, { maxQueue: 3 });
    const calls = Promise.allSettled(range(5).map((i) => shared.runAsync({ x: [[i]] })));
    shared.dispose();
    expect((await calls).map(({ value, reason }) => value?.y.item() ?? reason.code)).toEqual([
      0,
      1,
      2,
      "RESOURCE_EXHAUSTED",
      "RESOURCE_EXHAUSTED",
    ]);
    await expect(shared.runAsync({ x: [[1]] })).rejects.toThrow("disposed");
    expect(model.run({ x: [[1]] }).y.item()).toBe(1);
  });

  test("refuses wrong options", () => {
    using model = load();
    expect(() => tf.batched(model, { maxBatch: 0 })).toThrow("maxBatch");
    expect(() => tf.batched(model, { maxWait: -1 })).toThrow("maxWait");
    expect(() => tf.batched("model")).toThrow("tf.loadModel");
  });
});
