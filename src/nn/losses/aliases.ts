/** The members of `tf.nn.losses`: aliases of `tf.losses` that take logits, and compute in their dtype. */
import type { DType } from "../../../meta/dtypes.ts";
import { define } from "../../library/define.ts";
import type { Input } from "../../ops/types.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { asIndices } from "../base/inputs.ts";
import * as entropy from "./crossentropy.ts";
import { computeLoss, type LossOptions } from "./define_loss.ts";
import type { Formula } from "./formula.ts";
import { asOutputs } from "./labels.ts";
import * as regression from "./regression.ts";
import { WEIGHT_OPTIONS } from "./weighting.ts";

type Alias<Options = object> = <D extends DType = "float32">(
  labels: Input,
  predictions: Input<D>,
  options?: Omit<Options & LossOptions, "fromLogits" | "dtype">,
) => Tensor<D>;

function alias<Options>(name: string, formula: Formula<Options>): Alias<Options> {
  const attempt = `run tf.nn.losses.${name}`;
  const known = [
    ...formula.options.filter((option) => option !== "fromLogits"),
    "reduction",
    ...WEIGHT_OPTIONS,
  ];
  return define<Alias<Options>>(`nn.losses.${name}`, known, (given, predictions, options = {} as never) => {
    const labels = formula === entropy.sparseCategorical ? asIndices(attempt, "labels", given) : given;
    const settings = { ...options, fromLogits: true } as Options & LossOptions;
    return computeLoss(attempt, formula, [labels, asOutputs(attempt, predictions)], settings);
  });
}

/** An alias of `tf.losses.meanSquaredError`. */
export const meanSquaredError: Alias = alias("meanSquaredError", regression.squaredError);

/** An alias of `tf.losses.meanAbsoluteError`. */
export const meanAbsoluteError: Alias = alias("meanAbsoluteError", regression.absoluteError);

/** An alias of `tf.losses.huber`. */
export const huber: Alias<regression.HuberOptions> = alias("huber", regression.huber);

/** `tf.losses.binaryCrossentropy` with `fromLogits`. */
export const binaryCrossEntropy: Alias<entropy.CrossentropyOptions> = alias(
  "binaryCrossEntropy",
  entropy.binary,
);

/** `tf.losses.categoricalCrossentropy` with `fromLogits`. */
export const softmaxCrossEntropy: Alias<entropy.CrossentropyOptions> = alias(
  "softmaxCrossEntropy",
  entropy.categorical,
);

/** `tf.losses.sparseCategoricalCrossentropy` with `fromLogits`, for labels of an integer dtype. */
export const sparseSoftmaxCrossEntropy: Alias<entropy.SparseCrossentropyOptions> = alias(
  "sparseSoftmaxCrossEntropy",
  entropy.sparseCategorical,
);
