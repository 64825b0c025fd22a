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
const square = tf.image.resize(tf.image.padToBoundingBox(photo, 0, 0, side, side), [256, 256], { antialias: true });
using out = model.run({ input: square.mul(2).sub(1).expandDims(0) });

// The model scores a box, as offsets, for each anchor: 2 in each cell of a 16 x 16 grid, and 6 in each of 8 x 8.
const grid = (n: number, each: number) =>
  Array.from({ length: n * n * each }, (_, i) => [Math.floor(i / each) % n, Math.floor(i / each / n)].map((at) => ((at + 0.5) * 256) / n));
const scores = tf.concat([out.Identity!, out.Identity_1!], 1).reshape([-1]).sigmoid();
const offsets = tf.concat([out.Identity_2!, out.Identity_3!], 1);
const [centers, sizes] = [offsets.slice("0, :, :2").add([...grid(16, 2), ...grid(8, 6)]), offsets.slice("0, :, 2:4")];
const boxes = tf.concat([centers.sub(sizes.div(2)), centers.add(sizes.div(2))], 1).mul(side / 256);
for (const i of tf.image.nonMaxSuppression(boxes, scores, 100, { iouThreshold: 0.3, scoreThreshold: 0.6 }).data()) {
  const [left, top, right, bottom] = boxes.slice(`${i}`).round().data();
  console.log(`Face from (${left}, ${top}) to (${right}, ${bottom}), score ${Number(scores.data()[i]).toFixed(2)}`);
}
