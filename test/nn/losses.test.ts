import { expect, test } from "bun:test";
import * as tf from "../../mod.ts";
import { settledMemory } from "../support/memory.ts";
import { expectError } from "../support/shared.ts";
import { expectClose } from "./cases.ts";

const { losses, accuracy } = tf.nn;
const tidyTest = (name, body) => test(name, () => tf.tidy(body));
const compileFor = (f, labels, outputs) =>
  tf.compile((t, y) => f(t, y), {
    signature: [
      { dtype: "int32", shape: labels },
      { dtype: "float32", shape: outputs },
    ],
  });

tidyTest("regression losses are means, and [n] is the same as [n, 1]", () => {
  expectClose(losses.meanSquaredError([1, 2], [[1], [5]]), 4.5);
  expectClose(losses.meanAbsoluteError([[1], [2]], [1, 5]), 1.5);
  expectClose(losses.huber([0, 0], [1, 5], { delta: 2 }), (0.5 + 8) / 2);
});

tidyTest("cross-entropies and their gradients hold at zero and at huge logits", () => {
  const check = (loss, labels, logits, [value, grad]) => {
    const got = tf.valueAndGrad((y) => loss(labels, y))(tf.tensor(logits));
    expectClose(got.value, value);
    expectClose(got.grad, grad);
  };
  check(losses.binaryCrossEntropy, [1], [0], [Math.LN2, -0.5]);
  check(losses.binaryCrossEntropy, [0, 0], [1e4, -1e4], [5e3, [0.5, 0]]);
  check(losses.softmaxCrossEntropy, [[0, 1, 0]], [[1e4, 0, -Infinity]], [1e4, [1, -1, 0]]);
  check(losses.sparseSoftmaxCrossEntropy, [1], [[1e4, 0, -1e4]], [1e4, [1, -1, 0]]);
  check(losses.huber, [0, 0, 0, 0], [0, 0.5, 1, -3], [3.125 / 4, [0, 0.125, 0.25, -0.25]]);
});

tidyTest("labels may be of any integer dtype", () => {
  const logits = [
    [0, 0],
    [0, 50],
  ];
  for (const dtype of ["uint8", "int32", "int64"]) {
    const labels = tf.tensor([[0], [1]], { dtype });
    expectClose(losses.sparseSoftmaxCrossEntropy(labels, logits), Math.LN2 / 2);
    expectClose(losses.binaryCrossEntropy(labels, [0, 50]), Math.LN2 / 2);
    expectClose(accuracy(labels, logits), 1);
  }
});

tidyTest("shapes that would broadcast, and labels that are not classes, are refused", () => {
  const refuses = (action, pattern) => expectError(action, "INVALID_ARGUMENT", pattern);
  for (const loss of [...Object.values(losses), accuracy])
    refuses(() => loss([1], tf.ones([3, 2])), /\[1\].*\[3, 2\]/);
  refuses(() => losses.meanSquaredError([[1], [2]], tf.ones([2, 2])), /\[2, 1\].*\[2, 2\]/);
  refuses(() => losses.sparseSoftmaxCrossEntropy([2], [[0, 0]]), /range/);
  refuses(() => losses.sparseSoftmaxCrossEntropy(tf.tensor([0.5]), [[0, 0]]), /not integers/);
});

tidyTest("sizes that are unknown while tracing are checked as the function runs", () => {
  using squared = compileFor(losses.meanSquaredError, [null], [null, 1]);
  expectClose(squared([1, 2], [[1], [4]]), 2);
  expectError(() => squared([1], [[1], [4]]), "INVALID_ARGUMENT");
  using sparse = compileFor(losses.sparseSoftmaxCrossEntropy, [null, null], [null, null, 2]);
  expectClose(sparse([[0, 1]], tf.ones([1, 2, 2])), Math.LN2);
  expectError(
    () => sparse([[0], [1]], tf.ones([1, 2, 2])),
    "INVALID_ARGUMENT",
    /labels have.*\[2 1\] \[1 2\]/,
  );
  using hits = compileFor(accuracy, [null, 1], [null, 2]);
  expectClose(
    hits(
      [[1], [1]],
      [
        [0, 1],
        [1, 0],
      ],
    ),
    0.5,
  );
});

tidyTest("accuracy takes class numbers, one-hot labels and binary logits", () => {
  const logits = [
    [0, 1],
    [1, 0],
  ];
  expectClose(accuracy([1, 1], logits), 0.5);
  expectClose(accuracy([true, false], [1, -1]), 1);
  expectClose(
    accuracy(
      [
        [0, 1],
        [1, 0],
      ],
      logits,
    ),
    1,
  );
  expectClose(accuracy([1, 0, 0, 1], [[0.2], [-1], [3], [2]]), 0.75);
});

test("losses free their temporaries", () => {
  const round = () => {
    for (const loss of [...Object.values(losses), accuracy]) loss([0], [[1]]).dispose();
  };
  round();
  const before = settledMemory();
  round();
  expect(tf.memory()).toEqual(before);
});
