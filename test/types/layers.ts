import * as tf from "../../mod.ts";

const { nn } = tf;
declare const plain: tf.Tensor;

let h = new nn.Dense(3).forward(plain);
h = plain;
h = new nn.Sequential([new nn.Conv2D(1, 2), nn.relu, new nn.Activation("gelu"), new nn.Flatten()]).forward(h);
h = new nn.Add().forward([h, h.add(plain).mul(2)], { mask: [null, plain] });

const y = new nn.Dense(2, 3).forward([[1, 2]]);
export const floats: tf.Tensor<"float32">[] = [y, y.add(1), y.sum(), tf.math.exp(y), nn.relu(y), y.matMul(y)];
export const data: Float32Array = y.data();
export const item: number = y.mean().item();
export const activation: tf.nn.Activation = "relu";
export const own: tf.nn.Layer = { forward: (x) => x };
export const ints: tf.Tensor<"int32"> = new nn.Flatten().forward(plain.cast("int32"));

// @ts-expect-error: an unknown option
new nn.Conv1D(2, { kernel: 3 });
