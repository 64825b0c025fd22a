// Teaches a small network to tell three interleaved spirals apart. It makes its own data.
//
//   bun examples/classifier.ts
//   deno run -A examples/classifier.ts
import * as tf from "../mod.ts";

const { nn } = tf;
const CLASSES = 3;

/** Noisy points along the spirals' arms, and the number of each one's arm. */
function spirals(count: number) {
  return tf.tidy(() => {
    const arm = tf.range(count).mod(CLASSES);
    const radius = tf.random.uniform([count]).mul(0.9).add(0.1);
    const noise = tf.random.normal([count]).mul(0.2);
    const start = arm.cast("float32").mul((2 * Math.PI) / CLASSES);
    const angle = start.add(radius.mul(5)).add(noise);
    return [tf.stack([angle.cos().mul(radius), angle.sin().mul(radius)], { axis: 1 }), arm] as const;
  });
}

tf.setRandomSeed(1);
using model = new nn.Sequential([
  new nn.Dense(64, { activation: "relu" }),
  new nn.Dense(64, { activation: "relu" }),
  new nn.Dense(CLASSES),
]);
using optimizer = new tf.optimizers.Adam({ learningRate: 0.01 });

const history = await tf.fit(model, spirals(1000), {
  optimizer,
  loss: tf.losses.sparseCategoricalCrossentropy.with({ fromLogits: true }),
  metrics: { accuracy: new tf.metrics.SparseCategoricalAccuracy() },
  validation: spirals(300),
  epochs: 10,
});
console.log(`Accuracy on new points: ${(100 * history.at(-1)!.validation!.accuracy).toFixed(2)}%`);
