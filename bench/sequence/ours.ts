import * as tf from "../../mod.ts";
import { serve } from "../harness/serve.ts";

const { nn } = tf;
const [BATCH, TIME, TOKENS, SIZE] = [32, 50, 1000, 64];

class Block extends nn.Module {
  attention = new nn.MultiHeadAttention(4, { keyDim: SIZE / 4, causal: true });
  mlp = new nn.Sequential([new nn.Dense(4 * SIZE, { activation: "relu" }), new nn.Dense(SIZE)]);
  norms = [new nn.LayerNormalization(), new nn.LayerNormalization()] as const;

  forward(x: tf.Tensor) {
    const mixed = this.norms[0].forward(x.add(this.attention.forward(x)));
    return this.norms[1].forward(mixed.add(this.mlp.forward(mixed)));
  }
}

/** Adam's steps on a model that gives each sequence of tokens a class. */
function steps(...middle: tf.nn.Layer[]) {
  const model = new nn.Sequential([new nn.Embedding(TOKENS, SIZE), ...middle, new nn.Dense(10)]);
  model.build([BATCH, TIME]);
  const optimizer = new tf.optimizers.Adam({ learningRate: 0.001 });
  const step = tf.compile((ids: tf.Tensor, labels: tf.Tensor) =>
    optimizer.minimize(
      () =>
        tf.losses.sparseCategoricalCrossentropy(labels, model.forward(ids, { training: true }), {
          fromLogits: true,
        }),
      model.trainableVariables,
    ),
  );
  const x = tf.ops
    .Range(0, BATCH * TIME, 1)
    .mod(TOKENS)
    .reshape([BATCH, TIME]);
  const y = tf.ops.Range(0, BATCH, 1).mod(10);
  return (count: number) => {
    for (let i = 0; i < count; i++) step(x, y).dispose();
  };
}

await serve({
  lstm: () => steps(new nn.LSTM(SIZE)),
  gru: () => steps(new nn.GRU(SIZE)),
  transformer: () => steps(new Block(), new Block(), new nn.GlobalAveragePooling1D()),
});
