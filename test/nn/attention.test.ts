import { expect, test } from "bun:test";
import * as tf from "../../mod.ts";
import { settledMemory } from "../support/memory.ts";
import { expectError } from "../support/shared.ts";
import { expectClose } from "./cases.ts";

const { nn } = tf;
const refuses = (action, pattern) => tf.tidy(() => expectError(action, "INVALID_ARGUMENT", pattern));
const tidyTest = (name, body) => test(name, () => void tf.tidy(body));
const series = (shape = [2, 6, 8]) => tf.randomNormal(shape, { seed: 1 });
const shapesOf = (layer) =>
  Object.fromEntries([...layer.namedVariables()].map(([path, { shape }]) => [path, shape]));

tidyTest("Attention mixes values by the softmax of its scores", () => {
  const inputs = {
    context: [[[10], [20], [99]]],
    key: [[[0], [Math.log(3)], [5]]],
    mask: [[true, true, false]],
  };
  const { output, scores } = new nn.Attention().forwardWithScores([[[1], [7]]], {
    ...inputs,
    queryMask: [[1, 0]],
  });
  expectClose(output, [17.5, 0]);
  expectClose(scores.slice("0, 0"), [0.25, 0.75, 0]);
  using additive = new nn.AdditiveAttention().setWeights([[2]]);
  const odds = Math.exp(2 * Math.tanh(Math.log(3)));
  expectClose(additive.forward([[[0]]], inputs), [(10 + 20 * odds) / (1 + odds)]);
});

tidyTest("kernels have an axis for the heads, or are matrices where the size is given", () => {
  using grouped = new nn.GroupQueryAttention(4, 2, { keyDim: 3, useBias: false }).build([null, null, 8]);
  expect(shapesOf(grouped)).toEqual({
    "query/kernel": [8, 4, 3],
    "key/kernel": [8, 2, 3],
    "value/kernel": [8, 2, 3],
    "output/kernel": [4, 3, 8],
  });
  using sized = new nn.MultiHeadAttention(8, 2, { contextSize: 5 });
  expect(shapesOf(sized)).toMatchObject({ "query/kernel": [8, 8], "key/kernel": [5, 8], "output/bias": [8] });
});

tidyTest("a query that sees no key attends to nothing, or to all alike", () => {
  using attention = new nn.MultiHeadAttention(1);
  const scoresFor = (emptyRows) =>
    attention.forwardWithScores(series([1, 2, 2]), { mask: [[0, 0]], emptyRows }).scores;
  expectClose(scoresFor(undefined), [0, 0, 0, 0]);
  expectClose(scoresFor("uniform"), [0.5, 0.5, 0.5, 0.5]);
});

tidyTest("with a cache, a token at a time gives what the whole sequence does, in two traces", () => {
  const mask = tf.tensor([
    [1, 1, 1, 1, 1, 1],
    [0, 0, 1, 1, 1, 1],
  ]);
  for (const options of [{}, { slidingWindow: 2 }]) {
    using attention = new nn.GroupQueryAttention(4, 2, { causal: true, ...options });
    using cache = new nn.KeyValueCache(7);
    let traces = 0;
    using next = tf.compile((x, mask) => {
      traces++;
      return attention.forward(x, { mask, cache });
    });
    const x = series();
    for (let pass = 0; pass < 2; pass++) {
      cache.reset();
      const parts = [":3", "3:4", "4:5", "5:"].map((at) => next(x.slice(`:, ${at}`), mask.slice(`:, ${at}`)));
      expectClose(tf.concat(parts, 1), attention.forward(x, { mask }));
    }
    expect([traces, cache.length.item()]).toEqual([2, 6]);
  }
});

tidyTest("a cache refuses what it has no room for, and stays as it was", () => {
  using attention = new nn.MultiHeadAttention(2, { causal: true });
  using cache = new nn.KeyValueCache(2);
  using next = tf.compile((x) => attention.forward(x, { cache }));
  const token = series([2, 1, 8]);
  next(token);
  refuses(() => attention.forward(series([1, 1, 8]), { cache }), /batches of 2/);
  attention.forward(token, { cache });
  refuses(() => next(token), /at most 2 positions/);
  refuses(() => attention.forward(token, { cache }), /at most 2 positions/);
  expect(cache.length.item()).toBe(2);
});

tidyTest("masked attention in half precision has no NaN", () => {
  using attention = new nn.MultiHeadAttention(2, { dtype: "mixed_float16", causal: true });
  const y = attention.forward(series([1, 2, 8]), { mask: [[0, 1]] });
  expect([y.dtype, y.toArray().flat(2).every(Number.isFinite)]).toEqual(["float16", true]);
});

test("bad options and inputs are refused", () => {
  using attention = new nn.MultiHeadAttention(3, { attentionAxes: 2 });
  refuses(() => attention.forward(series()), /attentionAxes \[2\]/);
  refuses(() => new nn.MultiHeadAttention(3).forward(series()), /8 does not divide among 3/);
  refuses(() => new nn.GroupQueryAttention(4, 3), /4 heads do not divide/);
  refuses(() => new nn.MultiHeadAttention(2, { keyDim: 0 }), /keyDim/);
  refuses(
    () => new nn.Attention().forward(series(), { context: series([2, 3, 4]) }),
    /key has shape \[2, 3, 4\]/,
  );
});

test("attention leaves no tensor behind", () => {
  const round = () => {
    using x = tf.ones([1, 2, 4]);
    using attention = new nn.MultiHeadAttention(2, { useGate: true, dropout: 0.1 });
    using cache = new nn.KeyValueCache(2);
    using _a = attention.forwardWithScores(x, { cache, training: true });
    using _b = new nn.Attention().forwardMasked(x, { mask: [[1, 0]] });
  };
  round();
  const before = settledMemory();
  round();
  expect(tf.memory()).toEqual(before);
});
