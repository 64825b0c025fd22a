// Learns to tell two kinds of image apart, from a folder with a subfolder for each. It stops when the AUC of the
// held-out images no longer rises. Without a folder, it draws discs and rings of its own.
//
//   bun examples/image_folder.ts [FOLDER]
//   deno run -A examples/image_folder.ts [FOLDER]
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import process from "node:process";
import * as tf from "../mod.ts";

const { nn } = tf;
const SIZE = 24;

/** Noisy shapes of any size, in any place, in a folder that is removed at the end. */
function drawShapes(count: number): string {
  const folder = mkdtempSync(join(tmpdir(), "shapes-"));
  process.on("exit", () => rmSync(folder, { recursive: true }));
  for (const [kind, hole] of Object.entries({ discs: 0, rings: 0.6 })) {
    mkdirSync(join(folder, kind));
    for (let i = 0; i < count; i++) {
      tf.tidy(() => {
        const offset = () => tf.linspace(-1, 1, SIZE).add(tf.random.uniform([]).sub(0.5).mul(0.6));
        const radius = tf.random.uniform([]).mul(0.3).add(0.4);
        const distance = offset().square().expandDims(1).add(offset().square()).sqrt().div(radius);
        const shape = distance.less(1).logicalAnd(distance.greaterEqual(hole)).cast("float32");
        const pixels = shape
          .mul(tf.random.uniform([]).mul(0.8).add(0.2))
          .expandDims(2)
          .add(tf.random.uniform([SIZE, SIZE, 3]));
        tf.image.write(join(folder, kind, `${i}.png`), pixels.mul(127).cast("uint8"));
      });
    }
  }
  return folder;
}

tf.setRandomSeed(1);
const folder = process.argv[2] ?? drawShapes(80);
const options = { size: [SIZE, SIZE], labelMode: "binary", validationSplit: 0.25, seed: 1 } as const;
using training = tf.Dataset.fromImageFolder(folder, { ...options, subset: "training" }).batch(16);
using validation = tf.Dataset.fromImageFolder(folder, { ...options, subset: "validation" }).batch(16);

using model = new nn.Sequential([
  new nn.RandomFlip({ mode: "horizontal" }),
  new nn.RandomRotation(0.1),
  new nn.RandomZoom(0.1),
  new nn.Rescaling(2 / 255, { offset: -1 }),
  new nn.Conv2D(8, { activation: "relu" }),
  new nn.MaxPooling2D(),
  new nn.Conv2D(16, { activation: "relu" }),
  new nn.MaxPooling2D(),
  new nn.Flatten(),
  new nn.Dropout(0.2),
  new nn.Dense(1, { activation: "sigmoid" }),
]);
model.summary([null, SIZE, SIZE, 3]);

using optimizer = new tf.optimizers.Adam({ learningRate: 0.01 });
using auc = new tf.metrics.AUC();
const scoring = { loss: tf.losses.binaryCrossentropy, metrics: { auc } };
await tf.fit(model, training, {
  ...scoring,
  optimizer,
  validation,
  epochs: 50,
  earlyStopping: { monitor: "val_auc", patience: 3, restoreBestWeights: true },
});
console.log(`Best AUC: ${(await tf.evaluate(model, validation, scoring)).auc.toFixed(3)}`);
