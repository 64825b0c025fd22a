import * as tf from "../../mod.ts";
import { serve } from "../harness/serve.ts";

const { nn } = tf;
const loss = tf.losses.sparseCategoricalCrossentropy.with({ fromLogits: true });

const mlp = () => new nn.Sequential([new nn.Dense(16, 32, { activation: nn.relu }), new nn.Dense(32, 10)]);
const cnn = () =>
  new nn.Sequential([
    new nn.Conv2D(1, 16, { kernelSize: 3, padding: "valid", activation: nn.relu }),
    new nn.MaxPool2D({ size: 2 }),
    new nn.Conv2D(16, 32, { kernelSize: 3, padding: "valid", activation: nn.relu }),
    new nn.MaxPool2D({ size: 2 }),
    new nn.Flatten(),
    new nn.Dense(800, 10),
  ]);

function batch(shape: number[]): [tf.Tensor, tf.Tensor] {
  return [tf.ops.RandomUniform(shape, { dtype: "float32" }), tf.ops.Range(0, shape[0]!, 1).mod(10)];
}

function steps(model: tf.nn.Sequential, [x, y]: [tf.Tensor, tf.Tensor]) {
  const optimizer = new tf.optimizers.Adam({ learningRate: 0.001 });
  const step = tf.compile((inputs: tf.Tensor, labels: tf.Tensor) =>
    optimizer.minimize(() => loss(labels, model.forward(inputs)), model.trainableVariables),
  );
  return (count: number) => {
    for (let i = 0; i < count; i++) step(x, y).dispose();
  };
}

function fit() {
  const model = mlp();
  const optimizer = new tf.optimizers.Adam({ learningRate: 0.001 });
  const data = tf.Dataset.fromTensors(batch([32, 16])).repeat();
  return async (stepsPerEpoch: number) => {
    await tf.fit(model, data, { optimizer, loss, stepsPerEpoch, verbose: false });
  };
}

/** Epochs of one `fit` that goes on from round to round, so that its trace is left out, as the bare step's is. */
function epochs(data: tf.LabelledData) {
  const optimizer = new tf.optimizers.Adam({ learningRate: 0.001 });
  let ended: () => void;
  let resume: (() => void) | undefined;
  const onEpoch = () =>
    new Promise<void>((resolve) => {
      resume = resolve;
      ended();
    });
  return (stepsPerEpoch: number) =>
    new Promise<void>((resolve, reject) => {
      ended = resolve;
      const options = { optimizer, loss, stepsPerEpoch, epochs: 1e6, onEpoch, verbose: false };
      if (resume) resume();
      else tf.fit(mlp(), data, options).catch(reject);
    });
}

await serve({
  mlp: () => steps(mlp(), batch([32, 16])),
  cnn: () => steps(cnn(), batch([64, 28, 28, 1])),
  fit,
  dataset: () => epochs(tf.Dataset.fromTensors(batch([32, 16])).repeat()),
  tensors: () => epochs(batch([32_000, 16])),
});
