import * as tf from "../../mod.ts";
import { serve, type Work } from "../harness/serve.ts";

const x = tf.tensor([
  [1, 2],
  [3, 4],
]);

const [image, filters] = [tf.ones([1, 4, 4, 1]), tf.ones([2, 2, 1, 1])];
const STEPS = [1, 2, 2, 1];

const repeated =
  (make: () => tf.Tensor): Work =>
  () =>
  (count) => {
    for (let i = 0; i < count; i++) make().dispose();
  };

await serve({
  exp: repeated(() => tf.math.exp(x)),
  Exp: repeated(() => tf.ops.Exp(x)),
  add: repeated(() => tf.math.add(x, x)),
  method: repeated(() => x.add(x)),
  AddV2: repeated(() => tf.ops.AddV2(x, x)),
  reduceSum: repeated(() => tf.math.reduceSum(x, { axis: 1 })),
  Sum: repeated(() => tf.ops.Sum(x, 1)),
  matmul: repeated(() => tf.linalg.matmul(x, x, { transposeB: true })),
  MatMul: repeated(() => tf.ops.MatMul(x, x, { transpose_b: true })),
  reshape: repeated(() => tf.reshape(x, [4])),
  Reshape: repeated(() => tf.ops.Reshape(x, [4])),
  conv2d: repeated(() => tf.nn.conv2d(image, filters, 2, "VALID")),
  Conv2D: repeated(() => tf.ops.Conv2D(image, filters, { strides: STEPS, padding: "VALID" })),
  maxPool2d: repeated(() => tf.nn.maxPool2d(image, 2, 2, "VALID")),
  MaxPool: repeated(() => tf.ops.MaxPool(image, { ksize: STEPS, strides: STEPS, padding: "VALID" })),
  resize: repeated(() => tf.image.resize(image, [2, 2])),
  ResizeBilinear: repeated(() => tf.ops.ResizeBilinear(image, [2, 2], { half_pixel_centers: true })),
});
