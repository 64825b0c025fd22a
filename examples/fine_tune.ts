// Loads a SavedModel that gives the logits of MNIST digits, such as one exported by Keras, trains it further,
// and saves it for Python or TensorFlow Serving. MNIST_DIR holds the four IDX files, gzipped or not.
//
//   bun examples/fine_tune.ts MODEL_DIR MNIST_DIR OUT_DIR
//   deno run -A examples/fine_tune.ts MODEL_DIR MNIST_DIR OUT_DIR
import { existsSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import process from "node:process";
import { gunzipSync } from "node:zlib";
import * as tf from "../mod.ts";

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

async function fineTune(modelDir: string, mnistDir: string, outDir: string): Promise<void> {
  tf.setRandomSeed(1);
  using model = tf.loadModel(modelDir);
  const [input = "image"] = Object.keys(model.signatures.serving_default?.inputs ?? {});
  const logits = (images: tf.Tensor) => Object.values(model.run({ [input]: images }))[0]!;

  const training = readDigits(mnistDir, "train");
  const test = readDigits(mnistDir, "t10k");
  const judged = {
    loss: tf.losses.sparseCategoricalCrossentropy.with({ fromLogits: true }),
    metrics: { accuracy: new tf.metrics.SparseCategoricalAccuracy() },
  };
  const report = async (when: string) => {
    const { loss, accuracy } = await tf.evaluate(logits, test, { ...judged, batchSize: 500 });
    console.log(`${when}: test loss ${loss.toFixed(4)}, accuracy ${(100 * accuracy).toFixed(2)}%`);
  };

  await report("Before");
  // Small steps, so as to keep what the model already knows.
  using optimizer = new tf.optimizers.Adam({ learningRate: 0.0003 });
  await tf.fit(logits, training, { ...judged, optimizer, batchSize: 64, variables: model.variables });
  await report("After");

  tf.saveModel(outDir, {
    signatures: {
      serving_default: {
        fn: ({ image }) => ({ logits: logits(image!) }),
        inputs: { image: { dtype: "float32", shape: [null, 28, 28, 1] } },
      },
    },
  });
  console.log(`Saved ${outDir}`);
}

const [modelDir, mnistDir, outDir] = process.argv.slice(2);
try {
  if (!modelDir || !mnistDir || !outDir)
    throw new Error("three folders are needed. Usage: fine_tune.ts MODEL_DIR MNIST_DIR OUT_DIR");
  if (resolve(modelDir) === resolve(outDir))
    throw new Error("the result would replace it. Name another folder");
  await fineTune(modelDir, mnistDir, outDir);
} catch (error) {
  console.error(`Cannot fine-tune the model: ${(error as Error).message}`);
  process.exitCode = 1;
}
