import * as tf from "../../mod.ts";

const { nn } = tf;
declare const plain: tf.Tensor;
declare const wide: tf.Tensor<"float64">;
declare const half: tf.Tensor<"float16">;

let h: tf.Tensor = new nn.Dense(3).forward(plain);
h = new nn.Sequential([new nn.Conv2D(1, 2), nn.relu, new nn.Activation("gelu"), new nn.Flatten()]).forward(h);
h = new nn.Add().forward([h, h.add(plain).mul(2)], { mask: [null, plain] });

const dense = new nn.Dense(2, 3);
const y = dense.forward([[1, 2]]);
export const floats: tf.Tensor<"float32">[] = [y, y.add(1), y.sum(), tf.math.exp(y), nn.relu(y), y.matMul(y)];
export const data: Float32Array = y.data();
export const item: number = y.mean().item();
export const activation: tf.nn.Activation = "relu";
export const own: tf.nn.Layer = { forward: (x) => x };
export const ints: tf.Tensor<"int32"> = new nn.Flatten().forward(plain.cast("int32"));

// An output is float32 where nothing shows another dtype.
const inferred = [
  dense.forward(plain),
  dense.forward(JSON.parse("[[1, 2]]")),
  tf.tidy(() => dense.forward(plain)),
  nn.relu(dense.forward(plain)),
  tf.ops.AddV2(dense.forward(plain), 1),
  tf.compile((x: tf.Tensor) => dense.forward(x))(plain),
  new tf.GradientTape().record(() => dense.forward(plain)),
  new nn.Embedding(2, 3).forward(plain.cast("int32")),
  new nn.LSTM(2, 3).run(plain).state.cell,
  null as unknown as ReturnType<typeof dense.forward>,
];
export const usual: tf.Tensor<"float32">[] = inferred;

export function generic<D extends tf.DType>(x: tf.Tensor<D>): tf.Tensor<"float32"> {
  const output = dense.forward(x);
  return output;
}

export class Doubled extends nn.Dense {
  override forward(x: tf.Tensor, options?: tf.nn.ForwardOptions): tf.Tensor<"float32"> {
    return super.forward(x, options).mul(2);
  }
}

// Layers of different kinds, and a user's own, can be called in one loop.
class Block extends nn.Module {
  forward(x: tf.Tensor, { training = false } = {}) {
    return dense.forward(x, { training });
  }
}
for (const layer of [dense, new nn.Flatten(), new nn.LSTM(2), new nn.Sequential([]), new Block()])
  usual.push(layer.forward(y, { training: true }));

// Other dtypes follow the input, or else the use.
const precise = new nn.Dense(2, { dtype: "float64" });
const residual = precise.forward(precise.forward(wide)).add(wide);
export const doubles: Float64Array = residual.data();
const merged = new nn.Add().forward([half, new nn.Dropout(0.1).forward(half, { training: true })]);
export const halves: tf.Tensor<"float16">[] = [
  merged,
  new nn.Dense(2, { dtype: "mixed_float16" }).forward(y),
];
export const embedded: tf.Tensor<"float64"> = new nn.Embedding(2, 3, { dtype: "float64" }).forward([1]);

// @ts-expect-error: it gives floats
export const notInts: tf.Tensor<"int32"> = dense.forward(plain);
// @ts-expect-error: the input shows the dtype
export const notNarrow: tf.Tensor<"float32"> = residual;
// @ts-expect-error: an unknown option
new nn.Conv1D(2, { kernel: 3 });
