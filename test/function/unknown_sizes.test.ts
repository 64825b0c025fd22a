import { describe, expect, test } from "bun:test";
import * as tf from "../../mod.ts";
import { expectError } from "../support/shared.ts";

const t = tf.tensor;
const rows = (length) => [Array.from({ length }, (_, i) => (i + 1) / length)];
const sequences = (lengths) =>
  tf.Dataset.fromIterable(() => lengths.map((length) => [rows(length), rows(length)]), {
    spec: [
      { dtype: "float32", shape: [1, null] },
      { dtype: "float32", shape: [1, null] },
    ],
  });

describe("fit and evaluate give eager code's numbers", () => {
  const lengths = [2, 3, 4, 5, 6];
  const error = (y, p) => p.sub(y).square().sum();
  const compiledLoss = tf.compile((y, p) => error(y, p).div(y.shape[1]));
  const LOSSES = {
    "a size": (y, p) => error(y, p).div(y.shape[1]),
    "the element count": (y, p) => error(y, p).div(p.size),
    "a copy of the shape": (y, p) => error(y, p).div([...p.shape].at(-1)),
    "arithmetic on dim": (y, p) => error(y, p).div(2 * y.dim(1)),
    dim: (y, p) => error(y, p).div(y.dim(1)),
    "a size in a compiled function": compiledLoss,
    "a size in a branch": (y, p) =>
      tf.cond(
        y.sum().greater(0),
        () => error(y, p).div(y.shape[1]),
        () => 0,
      ),
    "a size whose error is caught": (y, p) => {
      try {
        return error(y, p).div(y.shape[1]);
      } catch {
        return error(y, p);
      }
    },
    "a size that depends on the values": (y, p) => error(y, p).div(tf.ops.Where(y.greater(0.5)).shape[0]),
  };
  for (const [name, loss] of Object.entries(LOSSES)) {
    test(`when the loss reads ${name}`, async () => {
      using w = new tf.Variable(0);
      const model = (x) => x.mul(w);
      using byHand = new tf.optimizers.SGD({ learningRate: 0.1 });
      const lossAt = (length) => loss(t(rows(length)), model(t(rows(length))));
      const mean = (values) => values.reduce((a, b) => a + b) / values.length;
      const trained = mean(lengths.map((length) => byHand.minimize(() => lossAt(length)).item()));
      const [weight, scored] = [w.item(), mean(lengths.map((length) => lossAt(length).item()))];

      w.assign(0);
      using data = sequences(lengths);
      using optimizer = new tf.optimizers.SGD({ learningRate: 0.1 });
      const [epoch] = await tf.fit(model, data, { loss, optimizer, verbose: false, variables: [w] });
      expect(epoch.loss).toBeCloseTo(trained, 5);
      expect(w.item()).toBeCloseTo(weight, 5);
      expect((await tf.evaluate(model, data, { loss })).loss).toBeCloseTo(scored, 5);
    });
  }

  test("with more shapes than it keeps traces for", async () => {
    const many = Array.from({ length: 70 }, (_, i) => i + 1);
    using data = sequences(many);
    const { loss } = await tf.evaluate((x) => x, data, { loss: (y) => t(y.shape[1]) });
    expect(loss).toBeCloseTo(35.5, 4);
  });

  test("and trace a model of layers three times, whatever the shapes", async () => {
    const { nn } = tf;
    using attention = new nn.MultiHeadAttention(4, 2);
    using rest = new nn.Sequential([
      new nn.Dense(4, 4),
      new nn.LayerNorm(4),
      new nn.BatchNorm(4),
      new nn.LSTM(4, 1),
    ]);
    let traces = 0;
    const model = (x, options) => {
      traces++;
      const wide = x.reshape([x.shape[0], x.dim(1), 1]).mul([1, 2, 3, 4]);
      return rest.forward(attention.forward(wide, { causal: true, mask: x }), options);
    };
    using data = sequences([2, 3, 4, 5, 6, 7]);
    using optimizer = new tf.optimizers.SGD();
    const loss = (y, p) => tf.math.reduceMean(p.sub(y).square());
    await tf.fit(model, data, {
      loss,
      optimizer,
      verbose: false,
      variables: [attention, rest].flatMap((part) => [...part.namedVariables().values()]),
    });
    expect(traces).toBe(3);
  });
});

describe("a loop whose state grows", () => {
  const grow = (next) => (x) =>
    tf.whileLoop(
      (y) => tf.ops.Size(y).less(4),
      (y) => y.concat(next(y)),
      x,
    );

  test("refuses to give its body a size of -1", () => {
    using f = tf.compile(grow((y) => tf.ones([1]).mul(y.shape[0])));
    expectError(() => f(t([0])), "INVALID_ARGUMENT", "Use x.dim(axis)");
  });

  test("gives it the size by dim", () => {
    const f = grow((y) => tf.ones([1]).mul(y.dim(0)));
    using compiled = tf.compile(f);
    expect([f(t([0])).toArray(), compiled(t([0])).toArray()]).toEqual([
      [0, 1, 2, 3],
      [0, 1, 2, 3],
    ]);
  });

  test("keeps the -1 that a signature asked for", () => {
    const seen = [];
    const f = (x) => grow(() => seen.push(x.shape[0]) && x.sum().reshape([1]))(t([0]));
    using compiled = tf.compile(f, { signature: [{ dtype: "float32", shape: [null] }] });
    expect(compiled([1, 2]).toArray()).toEqual([0, 3, 3, 3]);
    expect(seen).toEqual([-1, -1]);
  });
});
