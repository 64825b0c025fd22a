import { expect, test } from "bun:test";
import * as tf from "../../mod.ts";
import { expectError } from "../support/shared.ts";

for (const labels of [[], ["a"], ["a", "b"]]) {
  test(`every kind of metric keeps its value, with ${labels.length} labels`, () => {
    const at = Object.fromEntries(labels.map((label) => [label, "é"]));
    for (const [kind, start, value] of [
      ["intGauge", 0, -(2 ** 40)],
      ["stringGauge", "", "naïve"],
      ["boolGauge", false, true],
    ]) {
      using gauge = tf.monitoring[kind]("/test/gauge", { labels });
      expect(gauge.value(at)).toBe(start);
      gauge.set(value, at);
      expect(gauge.value(at)).toBe(value);
    }
    using counter = tf.monitoring.counter("/test/counter", { labels });
    counter.increment(2, at);
    counter.increment(3, at);
    expect(counter.value(at)).toBe(5);
    using sampler = tf.monitoring.sampler("/test/sampler", {
      labels,
      buckets: { scale: 1, growth: 10, count: 2 },
    });
    for (const sample of [-1, 1, 5, 50]) sampler.add(sample, at);
    expect(sampler.value(at)).toMatchObject({ count: 4, sum: 55, min: -1, max: 50 });
    expect(sampler.value(at).buckets.map(({ count }) => count)).toEqual([1, 2, 1]);
  });
}

test("label values are counted apart, and must all be given", () => {
  using counter = tf.monitoring.counter("/test/labelled", { labels: ["model"] });
  counter.increment(1, { model: "a" });
  expect([counter.value({ model: "a" }), counter.value({ model: "b" })]).toEqual([1, 0]);
  for (const labels of [undefined, null, { model: 1 }, { model: "a", other: "b" }, { model: "\0" }])
    expectError(() => counter.value(labels), "INVALID_ARGUMENT", /"model"/);
});

test("a name is taken until its metric is disposed", () => {
  const first = tf.monitoring.counter("/test/taken");
  expectError(() => tf.monitoring.intGauge("/test/taken"), "ALREADY_EXISTS");
  first.dispose();
  first.dispose();
  expectError(() => first.increment(), "FAILED_PRECONDITION");
  tf.monitoring.intGauge("/test/taken").dispose();
});

test("what would abort or corrupt TensorFlow is refused", () => {
  const refused = (action) => expectError(action, "INVALID_ARGUMENT");
  for (const name of ["", "a\0", 1, "/tensorflow/core/graph_runs"])
    refused(() => tf.monitoring.counter(name));
  for (const labels of [["a", "b", "c"], ["a", "a"], [1], "a"])
    refused(() => tf.monitoring.counter("/test/bad", { labels }));
  for (const buckets of [
    { count: 0 },
    { count: 2000 },
    { count: 2 ** 31 },
    { scale: 0 },
    { scale: 5e-324 },
    { growth: 1 },
    { growth: Number.NaN },
  ])
    refused(() => tf.monitoring.sampler("/test/bad", { buckets }));
  using sampler = tf.monitoring.sampler("/test/bad");
  for (const sample of [Number.NaN, Infinity, Number.MAX_VALUE, "1"]) refused(() => sampler.add(sample));
  using counter = tf.monitoring.counter("/test/bad_counter");
  for (const amount of [-1, 0.5, 2 ** 53]) refused(() => counter.increment(amount));
});
