import { expect, test } from "bun:test";
import * as tf from "../../../mod.ts";
import { hasPython, runPython } from "../../support/shared.ts";
import { near, range } from "../../train/fit_tasks.ts";

const { nn, losses, metrics } = tf;
const matrix = (rows, columns, phase) =>
  range(rows).map((row) =>
    range(columns).map((column) => Math.sin(phase + 1.7 * row * (column + 1) + column)),
  );
const [x, y] = [matrix(50, 3, 0), range(50).map((row) => Number(row % 3 === 0))];
const weights = [matrix(3, 4, 1), [0, 0, 0, 0], matrix(4, 1, 2), [0]];

/** Our options, then the same in Keras. */
const CASES = [
  [{ classWeight: { 0: 0.5, 1: 3 } }, "class_weight={0: 0.5, 1: 3.0}"],
  [{ sampleWeight: range(50).map((row) => row % 4) }, "sample_weight=np.arange(50.0) % 4"],
  [
    {
      epochs: 30,
      earlyStopping: { patience: 4, minDelta: 0.02, restoreBestWeights: true },
      reduceLROnPlateau: { patience: 2, minDelta: 0.03, factor: 0.5, cooldown: 2 },
    },
    `epochs=30, callbacks=[EarlyStopping(patience=4, min_delta=0.02, restore_best_weights=True),
      ReduceLROnPlateau(patience=2, min_delta=0.03, factor=0.5, cooldown=2)]`,
  ],
];

const KERAS = `
import json, keras, numpy as np
from keras.callbacks import EarlyStopping, ReduceLROnPlateau
def run(epochs=3, **options):
    model = keras.Sequential([
        keras.Input([3]),
        keras.layers.Dense(4, "tanh", kernel_regularizer=keras.regularizers.L2(0.02),
                           kernel_constraint=keras.constraints.MaxNorm(1.0)),
        keras.layers.Dense(1, "sigmoid"),
    ])
    model.set_weights([np.array(each) for each in ${JSON.stringify(weights)}])
    model.compile(keras.optimizers.SGD(0.3), "binary_crossentropy", metrics=[keras.metrics.AUC(name="auc")],
                  weighted_metrics=[keras.metrics.BinaryAccuracy(name="right")], jit_compile=False)
    history = model.fit(np.array(${JSON.stringify(x)}), np.array(${JSON.stringify(y)}), epochs=epochs, batch_size=16,
                        validation_split=0.3, shuffle=False, verbose=0, **options).history
    return {"history": history, "weights": [each.tolist() for each in model.get_weights()]}
print(json.dumps([${CASES.map(([, options]) => `run(${options})`)}]))`;

async function run(options) {
  const rules = {
    kernelRegularizer: nn.regularizers.l2(0.02),
    kernelConstraint: nn.constraints.maxNorm({ maxValue: 1 }),
  };
  using model = new nn.Sequential([
    new nn.Dense(4, { activation: "tanh", ...rules }),
    new nn.Dense(1, { activation: "sigmoid" }),
  ]).setWeights(weights);
  using optimizer = new tf.optimizers.SGD({ learningRate: 0.3 });
  using auc = new metrics.AUC();
  using right = new metrics.BinaryAccuracy();
  const epochs = await tf.fit(model, [x, y], {
    ...{ optimizer, loss: losses.binaryCrossentropy, metrics: { auc }, weightedMetrics: { right } },
    ...{ epochs: 3, batchSize: 16, validationSplit: 0.3, shuffle: false, verbose: false, ...options },
  });
  const history = Object.fromEntries(
    ["loss", "auc", "right"].flatMap((name) => [
      [name, epochs.map((epoch) => epoch[name])],
      [`val_${name}`, epochs.map(({ validation }) => validation[name])],
    ]),
  );
  if (options.reduceLROnPlateau) history.learning_rate = epochs.map(({ learningRate }) => learningRate);
  return { history, weights: model.weights.map((weight) => weight.toArray()) };
}

test.skipIf(!hasPython)(
  "fit gives the history and the weights of Keras's",
  async () => {
    const wanted = JSON.parse(runPython(KERAS));
    for (const [at, [options]] of CASES.entries()) expect(await run(options)).toEqual(near(wanted[at], 4));
    expect(wanted[2].history.loss.length).toBeLessThan(30);
    expect(wanted[2].history.learning_rate.at(-1)).toBeLessThan(0.3);
  },
  240_000,
);
