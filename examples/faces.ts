// Finds the faces in a photo with BlazeFace, a published TensorFlow.js model.
//
//   bun examples/faces.ts photo.jpg          (or: deno run -A examples/faces.ts photo.jpg)
//   bun build --compile examples/faces.ts    (a single-file tool, with the model inside)
import process from "node:process";
import * as tf from "../mod.ts";
import { blazeface } from "./blazeface.ts";

const path = process.argv[2];
if (!path) throw new Error("Name a photo: faces photo.jpg");
using model = tf.loadModel(blazeface);
using photo = tf.image.read(path, { dtype: "float32" });
const side = Math.max(...photo.shape);
const square = tf.image.padToBoundingBox(photo, 0, 0, side, side).mul(2).sub(1);
using out = model.run({ input: tf.image.resize(square, [256, 256], { antialias: true }).expandDims(0) });

// The model scores a box around each anchor: 2 in each cell of a 16 x 16 grid, and 6 in each of an 8 x 8.
const center = (cell: number, n: number) => [(cell % n) + 0.5, Math.floor(cell / n) + 0.5].map((x) => x / n);
const grid = (n: number, k: number) => Array.from({ length: n * n * k }, (_, i) => center((i / k) | 0, n));
const scores = tf.concat([out.Identity!, out.Identity_1!], 1).reshape([-1]).sigmoid();
const offsets = tf.concat([out.Identity_2!, out.Identity_3!], 1).div(256);
const centers = offsets.slice("0, :, :2").add([...grid(16, 2), ...grid(8, 6)]);
const halves = offsets.slice("0, :, 2:4").div(2);
const boxes = tf.concat([centers.sub(halves), centers.add(halves)], 1).mul(side);
const best = tf.image.nonMaxSuppression(boxes, scores, 100, { iouThreshold: 0.3, scoreThreshold: 0.6 });
for (const i of best.data()) {
  const [left, top, right, bottom] = boxes.slice(`${i}`).round().data();
  console.log(`Face from (${left}, ${top}) to (${right}, ${bottom})`);
}
