import * as tf from "../../mod.ts";

const pairs = tf.Dataset.fromTensorSlices([tf.ones([4, 2]), tf.tensor(Int32Array.of(0, 1, 0, 1))]);
declare const optimizer: Parameters<typeof tf.fit>[2]["optimizer"];
const model = (x: tf.Tensor) => x;
const options = { optimizer, loss: (y: tf.Tensor, p: tf.Tensor) => p.sub(y) };

const halved = pairs.map((x, y) => [x.div(2), y]);
export const checked: tf.Dataset<[tf.Tensor<"float32">, tf.Tensor<"int32">]> = halved;
await tf.fit(model, halved.batch(2), options);
await tf.fit(
  model,
  pairs.map((x, y) => [x.div(2), y]),
  options,
);
await tf.fit(model, pairs.map(([x, y]) => [x.div(2), y]).batch(2), options);
await tf.fit(
  model,
  tf.Dataset.fromImageFolder("pets")
    .map((x, y) => [x.div(255), y])
    .batch(2),
  options,
);

export const same: typeof pairs = pairs.map((pair) => pair);
export const kept: typeof pairs = pairs.filter((_, y) => y.equal(1));
export const rows: tf.Dataset = pairs.flatMap((x, _) => tf.Dataset.fromTensorSlices(x));
export const runs: typeof pairs = pairs.window(2).flatMap((x, y) => tf.Dataset.zip(x, y).batch(2));
export const buckets: typeof pairs = pairs.bucketBySequenceLength((x, _) => x.dim(0), [2], 4);
export const total: tf.Tensor<"float32"> = pairs.reduce(0, (sum, [x]) => sum.add(x.sum()));
export const indices: tf.Dataset<tf.Tensor<"int64">> = pairs.enumerate().map((i, _) => i);
// @ts-expect-error: an element has two parts
pairs.map((x, y, z) => [x, y, z]);
