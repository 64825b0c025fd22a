import { expect, test } from "bun:test";
import * as tf from "../../mod.ts";
import { hasPython, runPython } from "../support/shared.ts";

const { exponential, cosine, piecewise } = tf.optimizers.schedules;

/** Our class and options, then the same in Keras. */
const CASES = [
  ["SGD", {}, "SGD()"],
  ["SGD", { momentum: 0.9 }, "SGD(momentum=0.9)"],
  ["SGD", { momentum: 0.9, nesterov: true }, "SGD(momentum=0.9, nesterov=True)"],
  ["Adam", {}, "Adam()"],
  ["Adam", { learningRate: 0.05, beta1: 0.8, beta2: 0.9, epsilon: 0.1 }, "Adam(0.05, 0.8, 0.9, 0.1)"],
  ["AdamW", {}, "AdamW()"],
  ["AdamW", { learningRate: 0.05, weightDecay: 0.3 }, "AdamW(0.05, weight_decay=0.3)"],
  ["RMSProp", {}, "RMSprop()"],
  ["RMSProp", { momentum: 0.8, epsilon: 0.1 }, "RMSprop(momentum=0.8, epsilon=0.1)"],
  [
    "RMSProp",
    { momentum: 0.8, centered: true, epsilon: 0.1 },
    "RMSprop(momentum=0.8, centered=True, epsilon=0.1)",
  ],
  ["Adagrad", {}, "Adagrad()"],
  ["Adagrad", { learningRate: 0.1, initialAccumulatorValue: 0, epsilon: 0.1 }, "Adagrad(0.1, 0.0, 0.1)"],
  ["SGD", { clipValue: 0.1 }, "SGD(clipvalue=0.1)"],
  ["SGD", { clipNorm: 0.2 }, "SGD(clipnorm=0.2)"],
  ["SGD", { globalClipNorm: 0.2 }, "SGD(global_clipnorm=0.2)"],
  [
    "Adam",
    { learningRate: exponential(0.1, { decaySteps: 6, decayRate: 0.5 }) },
    "Adam(schedules.ExponentialDecay(0.1, 6, 0.5))",
  ],
  [
    "SGD",
    { learningRate: exponential(0.1, { decaySteps: 6, decayRate: 0.5, staircase: true }) },
    "SGD(schedules.ExponentialDecay(0.1, 6, 0.5, True))",
  ],
  [
    "AdamW",
    { learningRate: cosine(0.1, { warmupSteps: 4, decaySteps: 12, alpha: 0.1 }) },
    "AdamW(schedules.CosineDecay(0.0, 12, 0.1, warmup_target=0.1, warmup_steps=4))",
  ],
  [
    "SGD",
    { learningRate: piecewise([5, 12], [0.1, 0.03, 0.01]) },
    "SGD(schedules.PiecewiseConstantDecay([5, 12], [0.1, 0.03, 0.01]))",
  ],
];

const matrix = (rows, columns, seed) =>
  Array.from({ length: rows }, (_, i) =>
    Array.from({ length: columns }, (_, j) => Math.sin(seed + 7 * i * i + 3 * j)),
  );
const START = [matrix(3, 2, 1), [0.5, -0.5]];
const BATCHES = Array.from({ length: 20 }, (_, i) => [matrix(4, 3, i), matrix(4, 2, 100 + i)]);

const KERAS = `
import json, sys, tensorflow as tf, keras
start, batches, cases = json.loads(sys.argv[1])
results = []
for case in cases:
    optimizer = eval(case, vars(keras.optimizers))
    w, b = (keras.Variable(tf.constant(value)) for value in start)
    for x, y in batches:
        with tf.GradientTape() as tape:
            loss = tf.reduce_mean(tf.square(tf.constant(x) @ w + b - tf.constant(y)))
        optimizer.apply(tape.gradient(loss, [w, b]), [w, b])
    results.append(w.numpy().ravel().tolist() + b.numpy().tolist())
print(json.dumps(results))`;

function train(name, options, wrap) {
  using optimizer = new tf.optimizers[name](options);
  using w = new tf.Variable(START[0]);
  using b = new tf.Variable(START[1]);
  const step = wrap((x, y) => optimizer.minimize(() => x.matMul(w).add(b).sub(y).square().mean()));
  for (const [x, y] of BATCHES) tf.tidy(() => void step(tf.tensor(x), tf.tensor(y)));
  step.dispose?.();
  return [...w.data(), ...b.data()];
}

test.skipIf(!hasPython)(
  "20 steps of each optimizer match Keras, eager and compiled",
  () => {
    const expected = JSON.parse(runPython(KERAS, [JSON.stringify([START, BATCHES, CASES.map((c) => c[2])])]));
    const misses = CASES.flatMap(([name, options, keras], i) =>
      [(step) => step, tf.compile]
        .map((wrap) =>
          Math.max(...train(name, options, wrap).map((value, j) => Math.abs(value - expected[i][j]))),
        )
        .filter((error) => !(error < 5e-6))
        .map((error) => `${keras} is off by ${error}`),
    );
    expect(misses).toEqual([]);
  },
  120_000,
);
