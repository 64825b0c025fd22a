// Teaches a small network to tell three interleaved spirals apart. It makes its own data.
//
//   bun examples/classifier.ts
//   deno run -A examples/classifier.ts
import * as tf from "../mod.ts";

const { nn } = tf;
const CLASSES = 3;

/** Noisy points along the spirals' arms, each with the number of its arm. */
function spirals(count: number) {
  using points = tf.tidy(() => {
    const arm = tf.ops.Range(0, count, 1).mod(CLASSES);
    const radius = tf.ops.RandomUniform([count], { dtype: "float32" }).mul(0.9).add(0.1);
    const noise = tf.ops.RandomStandardNormal([count], { dtype: "float32" }).mul(0.2);
    const start = tf.ops.Cast(arm, { DstT: "float32" }).mul((2 * Math.PI) / CLASSES);
    const angle = start.add(radius.mul(5)).add(noise);
    const xy = tf.ops.Pack([tf.ops.Cos(angle).mul(radius), tf.ops.Sin(angle).mul(radius)], { axis: 1 });
    return tf.Dataset.fromTensorSlices([xy, arm]);
  });
  return points.shuffle(count).batch(32);
}

tf.setRandomSeed(1);
using training = spirals(1000);
using validation = spirals(300);

using model = new nn.Sequential([
  new nn.Dense(2, 64, { activation: nn.relu }),
  new nn.Dense(64, 64, { activation: nn.relu }),
  new nn.Dense(64, CLASSES),
]);
using optimizer = new tf.optimizers.Adam({ learningRate: 0.01 });

const history = await tf.fit(model, training, {
  optimizer,
  loss: nn.losses.sparseSoftmaxCrossEntropy,
  metrics: { accuracy: nn.accuracy },
  validation,
  epochs: 10,
});
console.log(`Accuracy on new points: ${(100 * history.at(-1)!.validation!.accuracy).toFixed(2)}%`);
