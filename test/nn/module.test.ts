import { expect, test } from "bun:test";
import * as tf from "../../mod.ts";

const { nn } = tf;
class Holder extends nn.Module {}
const holding = (fields) => Object.assign(new Holder(), fields);
const paths = (module) => [...module.namedVariables().keys()];
const v = () => new tf.Variable(1);

test("variables are found by path through modules, collections and other holders", () => {
  const inner = v();
  using module = holding({
    stack: new nn.Sequential([nn.relu, new nn.Dense(1, 1)]),
    list: [null, { deep: v() }],
    heads: new Map([
      ["a/b", v()],
      ["a", { b: v() }],
      [{}, v()],
    ]),
    loaded: { namedVariables: () => new Map([["conv1/kernel", inner]]) },
    data: new Float32Array(3),
  });
  expect(paths(module)).toEqual([
    "stack/layers/1/kernel",
    "stack/layers/1/bias",
    "list/1/deep",
    "heads/a%2Fb",
    "heads/a/b",
    "heads/2",
    "loaded/conv1/kernel",
  ]);
});

test("the paths of the built-in layers stay as checkpoints store them", () => {
  using module = holding({
    norm: new nn.BatchNorm(1),
    words: new nn.Embedding(1, 1),
    lstm: new nn.LSTM(1, 1),
    attention: new nn.MultiHeadAttention(1, 1, { useBias: false, dropout: 0.1 }),
  });
  expect(paths(module)).toEqual([
    ...["gamma", "beta", "movingMean", "movingVariance"].map((name) => `norm/${name}`),
    "words/embeddings",
    ...["kernel", "recurrentKernel", "bias"].map((name) => `lstm/${name}`),
    ...["query", "key", "value", "output"].map((name) => `attention/${name}/kernel`),
    "attention/dropout/state",
  ]);
});

test("a shared variable is listed once, however tangled the cycles", () => {
  const blocks = Array.from({ length: 30 }, () => holding({ w: v() }));
  using module = holding({ first: blocks[0].w, blocks });
  for (const block of blocks) Object.assign(block, { parent: module, siblings: [...blocks] });
  expect(module.variables.length).toBe(30);
  expect(paths(module)[0]).toBe("first");
});

test("a sub-module's own namedVariables and dispose are used", () => {
  class Secret extends nn.Module {
    #w = v();
    override namedVariables() {
      return super.namedVariables().set("w", this.#w);
    }
    override dispose() {
      super.dispose();
      this.#w.dispose();
    }
  }
  const module = holding({ secret: new Secret(), open: new nn.Dense(1, 1) });
  module.secret.parent = module;
  const { variables } = module;
  expect(variables.length).toBe(3);
  expect(paths(module)).toContain("secret/w");
  module.dispose();
  expect(variables.map(({ disposed }) => disposed)).toEqual([true, true, true]);
});

test("frozen variables are not trainable", () => {
  using norm = new nn.BatchNorm(2);
  norm.gamma.trainable = false;
  expect(norm.trainableVariables.map(({ name }) => name)).toEqual(["beta"]);
});
