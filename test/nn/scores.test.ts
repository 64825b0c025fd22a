import { expect, test } from "bun:test";
import * as tf from "../../mod.ts";
import { settledMemory } from "../support/memory.ts";
import { expectError, hasShared, readCorpus } from "../support/shared.ts";
import { expectClose } from "./cases.ts";
import { scoreFaults } from "./score_cases.ts";

const { losses, metrics } = tf;
const tidyTest = (name, body) => test(name, () => tf.tidy(body));

for (const isTraced of [false, true]) {
  test.skipIf(!hasShared)(
    `losses and metrics give Keras's results ${isTraced ? "with unknown sizes" : "eagerly"}`,
    () => {
      expect(scoreFaults(readCorpus("scores.jsonl"), isTraced)).toEqual([]);
    },
    60_000,
  );
}

tidyTest("a mask leaves values out of a mean, whatever they are", () => {
  const [labels, predictions, mask] = [
    [
      [[1], [2]],
      [[3], [0]],
    ],
    [
      [[2], [4]],
      [[6], [NaN]],
    ],
    [
      [true, true],
      [true, false],
    ],
  ];
  expectClose(losses.meanAbsoluteError(labels, predictions, { mask }), 2);
  expectClose(losses.meanAbsoluteError(labels, predictions, { mask, sampleWeight: [1, 3] }), 4);
  using error = new metrics.MeanAbsoluteError();
  error.update(labels, predictions, { mask });
  error.update([[[0]]], [[[6]]], { mask: [[true]] });
  expectClose(error.result(), 3);
});

tidyTest("each element of a vector is an example with its own weight", () => {
  expectClose(losses.meanAbsoluteError([0, 0], [1, 3], { sampleWeight: [2, 0] }), 1);
  using error = new metrics.MeanAbsoluteError();
  error.update([0, 0, 0], [1, 1, 1]);
  error.update([0], [5]);
  expectClose(error.result(), 2);
});

tidyTest("an ignored label counts for nothing, in the loss, its gradient and the metric", () => {
  const options = { fromLogits: true, ignoreClass: -1 };
  const { value, grad } = tf.valueAndGrad((y) =>
    losses.sparseCategoricalCrossentropy.with(options)([1, -1], y),
  )(tf.zeros([2, 2]));
  expectClose(value, Math.LN2);
  expectClose(grad, [0.5, -0.5, 0, 0]);
  using entropy = new metrics.SparseCategoricalCrossentropy(options);
  entropy.update([1, -1], tf.zeros([2, 2]));
  expectClose(entropy.result(), Math.LN2);
});

tidyTest("predictions of 16 bits are scored in float32", () => {
  const loss = losses.meanSquaredError([0], tf.tensor([300], { dtype: "float16" }));
  expect([loss.dtype, loss.item()]).toEqual(["float32", 90_000]);
});

tidyTest("tf.nn.losses honours the options of tf.losses, and refuses others", () => {
  const [labels, logits, options] = [[[0, 1]], [[1, 3]], { labelSmoothing: 0.2, sampleWeight: 2 }];
  expectClose(
    tf.nn.losses.softmaxCrossEntropy(labels, logits, options),
    2 * (Math.log1p(Math.exp(-2)) + 0.2),
  );
  expectError(
    () => tf.nn.losses.meanSquaredError(labels, logits, options),
    "INVALID_ARGUMENT",
    /unknown option "labelSmoothing"/,
  );
});

tidyTest("mistakes name the loss or the metric, and change no total", () => {
  const refuses = (action, pattern) => expectError(action, "INVALID_ARGUMENT", pattern);
  refuses(() => losses.huber([1], [1], { reduction: "avg" }), /tf\.losses\.huber: reduction must be one of/);
  refuses(
    () => losses.binaryCrossentropy.with({ labelSmoothing: 2 }),
    /labelSmoothing must be a number from 0 to 1/,
  );
  refuses(
    () => losses.hinge([[1], [1]], [[1], [1]], { sampleWeight: [1, 2, 3] }),
    /sampleWeight has shape \[3\]/,
  );
  refuses(() => new metrics.F1Score({ beta: 2 }), /create F1Score: unknown option "beta"/);
  refuses(() => new metrics.PrecisionAtRecall({}), /recall must be a number/);
  using recall = new metrics.Recall();
  recall.update([1, 1], [1, 0]);
  refuses(() => recall.update([1, 1, 1], [1, 1]), /update Recall: the labels have shape \[3\]/);
  expectClose(recall.result(), 0.5);
});

tidyTest("Mean and Sum tally plain values, and count exactly past float32's integers", () => {
  using mean = new metrics.Mean();
  using sum = new metrics.Sum({ dtype: "float64" });
  expectClose(mean.result(), 0);
  mean.update([1, 3], { sampleWeight: [1, 3] });
  mean.update(5);
  expectClose(mean.result(), 3);
  for (const value of [2 ** 24, 1]) sum.update(value);
  expect(sum.result().item()).toBe(2 ** 24 + 1);
});

test("losses and metrics free all that they make", () => {
  const round = () => {
    losses.binaryFocalCrossentropy([[1]], [[0.3]], { sampleWeight: [2], mask: [true] }).dispose();
    using auc = new metrics.AUC({ multiLabel: true });
    auc.update([[1, 0]], [[0.3, 0.2]], { sampleWeight: [2] });
    auc.result().dispose();
  };
  round();
  const before = settledMemory();
  round();
  expect(tf.memory()).toEqual(before);
});
