// Calls of fit, evaluate and predict that must type-check, and mistakes that must not.
import * as tf from "../../mod.ts";

declare const model: tf.nn.Sequential;
declare const optimizer: tf.optimizers.Adam;
declare const x: tf.Tensor<"float32">;
const loss = tf.losses.binaryCrossentropy;

const [epoch] = await tf.fit(model, [["a", "b"], [0, 1], Float32Array.of(1, 2)], {
  optimizer,
  loss,
  metrics: { auc: new tf.metrics.AUC(), gap: (y, p) => y.sub(p).abs() },
  weightedMetrics: { recall: new tf.metrics.Recall() },
  validation: [x, x],
  onBatch: ({ batch, auc }) => batch + auc > 1 && "stop",
});
export const scores: (number | undefined)[] = [epoch!.gap, epoch!.recall, epoch!.validation?.auc];
// @ts-expect-error: no such metric
epoch!.precision;
// @ts-expect-error: it is validation.loss
epoch!.val_loss.toFixed();

const heads = ({ a, b }: Record<"a" | "b", tf.Tensor>) => ({ sum: a.add(b), gap: a.sub(b) });
const both = await tf.evaluate(
  heads,
  [
    { a: x, b: [1, 2] },
    { sum: x, gap: x },
  ],
  {
    loss: { sum: loss, gap: (y, p) => y.sub(p).square() },
    metrics: { error: { output: "gap", metric: new tf.metrics.MeanAbsoluteError() } },
  },
);
export const parts: (number | undefined)[] = [both.sum_loss, both.error];
export const sum: tf.Tensor = (await tf.predict(heads, { a: x, b: x })).sum;

const weighted = tf.Dataset.fromTensorSlices([x, x, x]).batch(2);
await tf.fit((x) => x.mul(2), weighted, { optimizer, loss: (y, p) => y.sub(p), variables: [] });
export const outputs: tf.Tensor = await tf.predict(model, weighted);
// @ts-expect-error: the labels are missing
await tf.fit(model, [x], { optimizer, loss });
// @ts-expect-error: a misspelt option
await tf.fit(model, [x, x], { optimizer, loss, earlyStopping: { patients: 1 } });
