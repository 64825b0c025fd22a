import * as tf from "../../mod.ts";

const x = tf.tensor([1, 2, 3, 4], { shape: [2, 2] });
const weights = new tf.Variable(tf.ones([2, 1]));
using tape = new tf.GradientTape();
const loss = tape.record(() => tf.ops.Relu(x.matMul(weights)).square().mean());
const [gradient] = tape.gradient(loss, [weights]);
const { indices } = tf.ops.TopKV2(x, 1);
const double = tf.compile((a: tf.Tensor) => a.add(a));
console.log(gradient?.toArray(), indices.data(), double(x).shape);
