// One case for each way to use a layer. `keras` is the Python for its twin, as a layer and then a call of it.
import { expect } from "bun:test";
import * as tf from "../../mod.ts";
import { onUnknownSize } from "../../src/tensor/unknown_sizes.ts";

const { nn } = tf;

export function expectClose(got, want, tolerance = 1e-4) {
  const [a, b] = [got, want].map((x) => (x.data ? [...x.data()] : [x].flat(Infinity)));
  expect(a.length).toBe(b.length);
  const worst = Math.max(0, ...a.map((value, i) => Math.abs(value - b[i]) / (1 + Math.abs(b[i]))));
  expect(worst).toBeLessThan(tolerance);
}

/** Gives every float weight a value that is not its default, and keeps variances positive. */
export function scramble(layer) {
  tf.tidy(() => {
    for (const [i, v] of layer.variables.filter(({ dtype }) => dtype === "float32").entries()) {
      v.assign(tf.randomUniform(v.shape, { min: v.trainable ? -0.7 : 0.5, max: 0.7, seed: i }));
    }
  });
  return layer;
}

export const inputOf = ({ shape, isIds }) =>
  isIds ? tf.randomUniform(shape, { max: 7, dtype: "int32", seed: 9 }) : tf.randomNormal(shape, { seed: 9 });

export const call = ({ options }, layer, x) => tf.tidy(() => layer.forward(x, options?.(x)));

const images = [2, 7, 6, 3];
const series = [2, 5, 4];
const mask = (x) => x.slice(":, :, 0").greater(-0.3);
const attention = (options) => () => new nn.MultiHeadAttention(4, 2, options);
const lstm = (options) => () => new nn.LSTM(4, 2, options);
const ACTIVATIONS = ["relu", "leakyRelu", "elu", "gelu", "silu", "sigmoid", "tanh", "softplus", "softmax"];

export const CASES = [
  ...ACTIVATIONS.map((activation) => ({
    name: `Dense with ${activation}`,
    make: () => new nn.Dense(4, 3, { activation }),
    shape: [5, 4],
    keras: [`Dense(3, activation="${activation.replace("R", "_r")}")`],
  })),
  {
    name: "Dense on sequences, without bias",
    make: () => new nn.Dense(4, 3, { useBias: false }),
    shape: series,
    keras: ["Dense(3, use_bias=False)"],
  },
  { name: "Conv2D", make: () => new nn.Conv2D(3, 2), shape: images, keras: ["Conv2D(2, 3)"] },
  {
    name: "Conv2D with strides and padding",
    make: () => new nn.Conv2D(3, 2, { kernelSize: [2, 3], strides: 2, padding: "same", activation: "relu" }),
    shape: images,
    keras: ['Conv2D(2, (2, 3), strides=2, padding="same", activation="relu")'],
  },
  { name: "MaxPool2D", make: () => new nn.MaxPool2D(), shape: images, keras: ["MaxPooling2D()"] },
  {
    name: "AvgPool2D",
    make: () => new nn.AvgPool2D({ size: 3, strides: [2, 1], padding: "same" }),
    shape: images,
    keras: ['AveragePooling2D(3, (2, 1), "same")'],
  },
  { name: "Flatten", make: () => new nn.Flatten(), shape: images, keras: ["Flatten()"] },
  { name: "BatchNorm", make: () => new nn.BatchNorm(3), shape: images, keras: ["BatchNormalization()"] },
  {
    name: "BatchNorm in training",
    make: () => new nn.BatchNorm(3),
    shape: images,
    options: () => ({ training: true }),
    keras: ["BatchNormalization()", "training=True"],
  },
  { name: "LayerNorm", make: () => new nn.LayerNorm(4), shape: series, keras: ["LayerNormalization()"] },
  {
    name: "Embedding",
    make: () => new nn.Embedding(7, 3),
    shape: [2, 5],
    isIds: true,
    keras: ["Embedding(7, 3)"],
  },
  { name: "LSTM", make: lstm(), shape: series, keras: ["LSTM(2)"] },
  {
    name: "LSTM with a mask",
    make: lstm({ returnSequences: true }),
    shape: series,
    options: (x) => ({ mask: mask(x) }),
    keras: ["LSTM(2, return_sequences=True)", "mask=x[:, :, 0] > -0.3"],
  },
  {
    name: "LSTM with an initial state",
    make: lstm(),
    shape: series,
    options: (x) => ({ initialState: { hidden: x.slice(":, 0, :2"), cell: x.slice(":, 1, :2") } }),
    keras: ["LSTM(2)", "initial_state=[x[:, 0, :2], x[:, 1, :2]]"],
  },
  { name: "self-attention", make: attention(), shape: series, keras: ["MultiHeadAttention(2, 2)", "x"] },
  {
    name: "causal attention",
    make: attention({ causal: true }),
    shape: series,
    keras: ["MultiHeadAttention(2, 2)", "x, use_causal_mask=True"],
  },
  {
    name: "attention with padding",
    make: attention(),
    shape: series,
    options: (x) => ({ mask: mask(x) }),
    keras: ["MultiHeadAttention(2, 2)", "x, attention_mask=x[:, None, :, 0] > -0.3"],
  },
  {
    name: "cross-attention",
    make: attention({ contextSize: 3 }),
    shape: series,
    options: (x) => ({ context: x.slice(":, 2:, 1:") }),
    keras: ["MultiHeadAttention(2, 2)", "x[:, 2:, 1:]"],
  },
];

/** `fit` traces for batches of any size, and refuses code that reads one that is unknown. */
export function asFitDoes(run) {
  return onUnknownSize(() => {
    throw new Error("It read an unknown size");
  }, run);
}
