// Finds the edges in a PNG, JPEG, GIF or BMP image, and writes them as a PNG.
//
//   bun examples/edges.ts [input] [output]
//   deno run -A examples/edges.ts [input] [output]
import { mkdirSync } from "node:fs";
import { dirname, resolve } from "node:path";
import process from "node:process";
import { fileURLToPath } from "node:url";
import * as tf from "../mod.ts";

/** How sharply an RGBA image changes at each pixel, in whichever channel changes most: 0 to 1. */
function findEdges(image: tf.Tensor<"float32">): tf.Tensor<"float32"> {
  const visible = image.mul(image.slice("..., 3:"));
  // The filters reflect the border, for which an image of one row or column is too thin.
  const framed = tf.pad(
    visible,
    [
      [1, 1],
      [1, 1],
      [0, 0],
    ],
    { mode: "SYMMETRIC" },
  );
  const strength = tf.norm(tf.image.sobelEdges(framed).slice("1:-1, 1:-1"), { axis: -1 }).max(-1);
  return tf.math.divideNoNan(strength, strength.max());
}

const sample = fileURLToPath(new URL("sample.png", import.meta.url));
const [input = sample, output = "out/edges.png"] = process.argv.slice(2);

try {
  if (resolve(input) === resolve(output)) throw new Error("the output would replace it. Name another file");
  using image = tf.image.read(input, { dtype: "float32", channels: 4 });
  using edges = tf.tidy(() => findEdges(image));
  mkdirSync(dirname(resolve(output)), { recursive: true });
  tf.image.write(output, edges);
  console.log(`Wrote ${output}: ${edges.shape[1]} x ${edges.shape[0]}, by TensorFlow ${tf.version()}`);
} catch (error) {
  console.error(`Cannot find the edges in ${input}: ${(error as Error).message}`);
  process.exitCode = 1;
}
