/** A model of every layer of the first release, in that release's words. It runs under either version. */
export function trainer(tf) {
  const { nn } = tf;
  class Net extends nn.Module {
    image = new nn.Sequential([
      new nn.Conv2D(1, 2, { padding: "same", activation: "gelu" }),
      new nn.BatchNorm(2),
      new nn.MaxPool2D(),
      new nn.AvgPool2D({ size: 1 }),
      new nn.Flatten(),
      new nn.Dropout(0.3),
      new nn.Dense(8, 2, { initializer: "heNormal" }),
    ]);
    text = new nn.Sequential([
      new nn.Embedding(5, 2),
      new nn.MultiHeadAttention(2, 1, { dropout: 0.2 }),
      new nn.LayerNorm(2),
      new nn.LSTM(2, 2),
    ]);
  }
  const model = new Net();
  const optimizer = new tf.optimizers.Adam({ learningRate: 0.05 });
  const step = () =>
    tf.tidy(() => {
      using tape = new tf.GradientTape();
      const training = { training: true };
      const images = tf.tensor(
        Float32Array.from({ length: 32 }, (_, at) => Math.sin(at)),
        { shape: [2, 4, 4, 1] },
      );
      const loss = tape.record(() =>
        model.image
          .forward(images, training)
          .add(
            model.text.forward(
              [
                [1, 4, 2],
                [0, 3, 3],
              ],
              training,
            ),
          )
          .sub(1)
          .square()
          .mean(),
      );
      optimizer.apply(tape.gradient(loss, model.trainableVariables), model.trainableVariables);
      return loss.item();
    });
  const dispose = () => [model, optimizer].forEach((each) => void each.dispose());
  return { model, optimizer, step, [Symbol.dispose]: dispose };
}
