// Finds the edges in a PNG, JPEG, GIF or BMP image, and writes them as a PNG.
//
//   bun examples/edges.ts [input] [output]
//   deno run -A examples/edges.ts [input] [output]
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import process from "node:process";
import { fileURLToPath } from "node:url";
import * as tf from "../mod.ts";

const { Cast, Conv2D, DecodeImage, DivNoNan, EncodePng, EuclideanNorm, Max, MirrorPad, Transpose } = tf.ops;

/** The Sobel filters, across and down, with their weights interleaved. */
// biome-ignore format: laid out as the filters are
const SOBEL = [
  -1, -1,   0, -2,   1, -1,
  -2,  0,   0,  0,   2,  0,
  -1,  1,   0,  2,   1,  1,
];

/** The pixels of an image file, as [height, width, channels]. What is transparent becomes black. */
function decode(file: Uint8Array): tf.Tensor<"float32"> {
  const contents = tf.tensor([file], { dtype: "string", shape: [] });
  const pixels = Cast(DecodeImage(contents, { expand_animations: false }), { DstT: "float32" });
  const hasAlpha = pixels.shape[2] === 2 || pixels.shape[2] === 4;
  return hasAlpha ? pixels.mul(pixels.slice("..., -1:")) : pixels;
}

/** How sharply the image changes at each pixel, in whichever channel changes most: 0 to 255. */
function findEdges(pixels: tf.Tensor<"float32">): tf.Tensor<"uint8"> {
  const border = tf.tensor(Int32Array.of(1, 1, 1, 1, 0, 0), { shape: [3, 2] });
  const padded = MirrorPad(pixels, border, { mode: "SYMMETRIC" });
  const channels = tf.ops.ExpandDims(Transpose(padded, [2, 0, 1]), -1);
  const filters = tf.tensor(SOBEL, { shape: [3, 3, 1, 2] });
  const slopes = Conv2D(channels, filters, { strides: [1, 1, 1, 1], padding: "VALID" });
  const strength = Max(EuclideanNorm(slopes, -1, { keep_dims: true }), 0);
  return Cast(DivNoNan(strength, Max(strength, [0, 1, 2])).mul(255), { DstT: "uint8" });
}

const sample = fileURLToPath(new URL("sample.png", import.meta.url));
const [input = sample, output = "out/edges.png"] = process.argv.slice(2);

try {
  if (resolve(input) === resolve(output)) throw new Error("the output would replace it. Name another file");
  using edges = tf.tidy(() => findEdges(decode(readFileSync(input))));
  using png = EncodePng(edges);
  mkdirSync(dirname(resolve(output)), { recursive: true });
  writeFileSync(output, png.byteStrings()[0]!);
  console.log(`Wrote ${output}: ${edges.shape[1]} x ${edges.shape[0]}, by TensorFlow ${tf.version()}`);
} catch (error) {
  const isBadImage = error instanceof tf.TensorFlowError && error.op === "DecodeImage";
  const reason = isBadImage ? "it is not a whole PNG, JPEG, GIF or BMP image" : (error as Error).message;
  console.error(`Cannot find the edges in ${input}: ${reason}`);
  process.exitCode = 1;
}
