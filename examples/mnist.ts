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

/** The images, [count, 28, 28, 1] from 0 to 1, and their digits. */
function readDigits(dir: string, split: "train" | "t10k") {
  return tf.tidy(() => {
    const pixels = readIdx(join(dir, `${split}-images-idx3-ubyte`), 3);
    const digits = readIdx(join(dir, `${split}-labels-idx1-ubyte`), 1);
    return [pixels.expandDims(-1).cast("float32").div(255), digits.cast("int32")] as const;
  });
}

async function train(dir: string): Promise<void> {
  tf.setRandomSeed(1);
  const training = readDigits(dir, "train");
  const test = readDigits(dir, "t10k");

  using model = new nn.Sequential([
    new nn.Conv2D(16, { kernelSize: 3, activation: "relu" }),
    new nn.MaxPooling2D(),
    new nn.Conv2D(32, { kernelSize: 3, activation: "relu" }),
    new nn.MaxPooling2D(),
    new nn.Flatten(),
    new nn.Dense(10),
  ]);
  using optimizer = new tf.optimizers.Adam({ learningRate: 0.001 });

  const judged = {
    loss: tf.losses.sparseCategoricalCrossentropy.with({ fromLogits: true }),
    metrics: { accuracy: new tf.metrics.SparseCategoricalAccuracy() },
  };
  await tf.fit(model, training, { ...judged, optimizer, batchSize: 64, epochs: 3 });
  const { accuracy } = await tf.evaluate(model, test, { ...judged, batchSize: 500 });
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
