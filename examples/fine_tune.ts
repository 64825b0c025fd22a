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

async function fineTune(modelDir: string, mnistDir: string, outDir: string): Promise<void> {
  tf.setRandomSeed(1);
  using model = tf.loadSavedModel(modelDir);
  const [input = "image"] = Object.keys(model.signatures.serving_default?.inputs ?? {});
  const logits = (images: tf.Tensor) => Object.values(model.run({ [input]: images }))[0]!;

  using training = readDigits(mnistDir, "train").shuffle(Infinity).batch(64);
  using test = readDigits(mnistDir, "t10k").batch(500);
  const judged = { loss: nn.losses.sparseSoftmaxCrossEntropy, metrics: { accuracy: nn.accuracy } };
  const report = async (when: string) => {
    const { loss, accuracy } = await tf.evaluate(logits, test, judged);
    console.log(`${when}: test loss ${loss.toFixed(4)}, accuracy ${(100 * accuracy).toFixed(2)}%`);
  };

  await report("Before");
  // Small steps, so as to keep what the model already knows.
  using optimizer = new tf.optimizers.Adam({ learningRate: 0.0003 });
  await tf.fit(logits, training, { ...judged, optimizer, variables: model.variables });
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
