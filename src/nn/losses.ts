/** Each loss takes the labels and then the model's outputs, and gives the mean as a scalar. */
import type { DType } from "../../meta/dtypes.ts";
import { checkOptions } from "../base/options.ts";
import { raw } from "../ops/raw.ts";
import type { Input } from "../ops/types.ts";
import { tidy } from "../tensor/scope.ts";
import type { Tensor } from "../tensor/tensor.ts";
import { asOutputs, classLabels, denseLabels } from "./labels.ts";
import { checkAmount } from "./layer.ts";
import { shapeFrom, sizeAt } from "./shapes.ts";

/** The mean of `formula`, given a label for each output. */
function meanLoss<D extends DType>(
  name: string,
  [labels, outputs]: [Input, Input<D>],
  formula: (labels: Tensor, outputs: Tensor) => Tensor,
): Tensor<D> {
  const attempt = `compute ${name}`;
  return tidy(() => {
    const y = asOutputs(attempt, outputs);
    return formula(denseLabels(attempt, labels, y), y).mean();
  }) as Tensor<D>;
}

/**
 * The mean of the squared errors.
 *
 * @example
 * ```ts
 * tf.nn.losses.meanSquaredError([1, 2], [[1], [4]]).item(); // 2
 * ```
 */
export function meanSquaredError<D extends DType = "float32">(
  labels: Input,
  predictions: Input<D>,
): Tensor<D> {
  return meanLoss("meanSquaredError", [labels, predictions], (t, y) => raw.SquaredDifference(y, t));
}

/** The mean of the errors' magnitudes. */
export function meanAbsoluteError<D extends DType = "float32">(
  labels: Input,
  predictions: Input<D>,
): Tensor<D> {
  return meanLoss("meanAbsoluteError", [labels, predictions], (t, y) => y.sub(t).abs());
}

/** Half the squared error up to an error of `delta`, by default 1, and linear beyond. */
export function huber<D extends DType = "float32">(
  labels: Input,
  predictions: Input<D>,
  options: { delta?: number } = {},
): Tensor<D> {
  checkOptions("compute huber", options, ["delta"]);
  const delta = checkAmount("compute huber", "delta", options.delta ?? 1);
  return meanLoss("huber", [labels, predictions], (t, y) => {
    const error = y.sub(t).abs();
    const near = error.minimum(delta);
    return near.mul(error.sub(near.mul(0.5)));
  });
}

/** For independent yes-or-no outputs. Labels are from 0 to 1, and logits are not yet through a sigmoid. */
export function binaryCrossEntropy<D extends DType = "float32">(labels: Input, logits: Input<D>): Tensor<D> {
  return meanLoss("binaryCrossEntropy", [labels, logits], (t, y) =>
    raw.MulNoNan(raw.Softplus(y.neg()), t).add(raw.MulNoNan(raw.Softplus(y), raw.Sub(1, t))),
  );
}

/** For labels that are one-hot, or probabilities, along the last axis. Logits are not yet through a softmax. */
export function softmaxCrossEntropy<D extends DType = "float32">(labels: Input, logits: Input<D>): Tensor<D> {
  // A class that is ruled out by a logit of -Infinity adds nothing, where a plain product would add NaN.
  return meanLoss("softmaxCrossEntropy", [labels, logits], (t, y) =>
    raw.MulNoNan(y.logSoftmax(), t).sum(-1).neg(),
  );
}

/**
 * For labels that are class numbers, one for each row of logits. Logits are not yet through a softmax.
 *
 * @example
 * ```ts
 * tf.nn.losses.sparseSoftmaxCrossEntropy([1], [[0, 0]]).item(); // 0.693
 * ```
 */
export function sparseSoftmaxCrossEntropy<D extends DType = "float32">(
  labels: Input,
  logits: Input<D>,
): Tensor<D> {
  const attempt = "compute sparseSoftmaxCrossEntropy";
  return tidy(() => {
    const y = asOutputs(attempt, logits);
    const classes = classLabels(attempt, labels, y);
    const [rows, targets] =
      y.rank === 2 ? [y, classes] : [raw.Reshape(y, shapeFrom([-1, sizeAt(y, -1)])), classes.flatten()];
    const [losses] = raw.SparseSoftmaxCrossEntropyWithLogits(rows, targets);
    return losses.mean();
  }) as Tensor<D>;
}
