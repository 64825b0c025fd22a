// Trains a convolutional network on MNIST. MNIST_DIR holds the four IDX files, gzipped or not, such as
// train-images-idx3-ubyte.gz.
//
//   bun examples/mnist.ts MNIST_DIR
//   deno run -A examples/mnist.ts MNIST_DIR
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { gunzipSync } from "node:zlib";
import * as tf from "../mod.ts";

const { nn } = tf;

/** An IDX file of bytes, gzipped or not: a magic number that ends in the rank, the sizes, then the values. */
function readIdx(path: string, rank: number): tf.Tensor<"uint8"> {
  const found = [path, `${path}.gz`].find((name) => existsSync(name));
  if (!found) throw new Error(`there is no ${path}, nor a .gz of it`);
  const stored = readFileSync(found);
  const file = stored[0] === 0x1f ? gunzipSync(stored) : stored;
  const start = 4 + 4 * rank;
  if (file.length < start || file.readUInt32BE(0) !== 0x800 + rank)
    throw new Error(`${found} is not an IDX file of bytes with rank ${rank}`);
  const shape = Array.from({ length: rank }, (_, axis) => file.readUInt32BE(4 + 4 * axis));
  if (file.length - start !== shape.reduce((a, b) => a * b))
    throw new Error(`${found} does not hold the ${shape.join(" x ")} values that it declares`);
  return tf.fromBytes(file.subarray(start), { dtype: "uint8", shape });
}

/** Pairs of an image, [28, 28, 1] from 0 to 1, and its digit. */
function readDigits(dir: string, split: "train" | "t10k") {
  return tf.tidy(() => {
    const pixels = readIdx(join(dir, `${split}-images-idx3-ubyte`), 3);
    const digits = readIdx(join(dir, `${split}-labels-idx1-ubyte`), 1);
    const images = tf.ops.Cast(tf.ops.ExpandDims(pixels, -1), { DstT: "float32" }).div(255);
    return tf.Dataset.fromTensorSlices([images, tf.ops.Cast(digits, { DstT: "int32" })]);
  });
}

async function train(dir: string): Promise<void> {
  tf.setRandomSeed(1);
  using training = readDigits(dir, "train").shuffle(Infinity).batch(64);
  using test = readDigits(dir, "t10k").batch(500);

  using model = new nn.Sequential([
    new nn.Conv2D(1, 16, { kernelSize: 3, padding: "valid", activation: nn.relu }),
    new nn.MaxPool2D({ size: 2 }),
    new nn.Conv2D(16, 32, { kernelSize: 3, padding: "valid", activation: nn.relu }),
    new nn.MaxPool2D({ size: 2 }),
    new nn.Flatten(),
    new nn.Dense(5 * 5 * 32, 10),
  ]);
  using optimizer = new tf.optimizers.Adam({ learningRate: 0.001 });

  const judged = { loss: nn.losses.sparseSoftmaxCrossEntropy, metrics: { accuracy: nn.accuracy } };
  await tf.fit(model, training, { ...judged, optimizer, epochs: 3 });
  const { accuracy } = await tf.evaluate(model, test, judged);
  console.log(`Test accuracy: ${(100 * accuracy).toFixed(2)}%`);
}

const [dir] = process.argv.slice(2);
try {
  if (!dir) throw new Error("no folder was named. Usage: mnist.ts MNIST_DIR");
  await train(dir);
} catch (error) {
  console.error(`Cannot train on MNIST: ${(error as Error).message}`);
  process.exitCode = 1;
}
