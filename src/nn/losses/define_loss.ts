import type { DType, FloatDType } from "../../../meta/dtypes.ts";
import { checkChoice, checkOptions, refuseStray } from "../../base/options.ts";
import { define } from "../../library/define.ts";
import { widened } from "../../library/nn/precision.ts";
import { oneOf } from "../../library/operands.ts";
import { castTo } from "../../ops/cast.ts";
import type { Input } from "../../ops/types.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { logitsOf } from "../base/logits.ts";
import { noteReduced, withBatchWeights } from "./batch_weights.ts";
import type { Formula } from "./formula.ts";
import { asOutputs } from "./labels.ts";
import { REDUCTIONS, type Reduction, reduce } from "./reduce.ts";
import { rankOfWeighting, WEIGHT_OPTIONS, type WeightOptions, weightingOf } from "./weighting.ts";

/** The options that every loss has. */
export interface LossOptions extends WeightOptions {
  /** How the examples' values become the result. By default, their mean. */
  reduction?: Reduction;
  /** What to compute in. By default the predictions' dtype, or float32 if that has 16 bits. */
  dtype?: FloatDType;
}

/** A loss of labels and then predictions. */
export interface Loss<Options = object> {
  <D extends DType = "float32">(
    labels: Input,
    predictions: Input<D>,
    options?: Options & LossOptions & { dtype?: undefined },
  ): Tensor<D extends "float16" | "bfloat16" ? "float32" : D>;
  (labels: Input, predictions: Input, options?: Options & LossOptions): Tensor;
  /** Types are inferred from the last signature. With this one, a metric beside it in `tf.fit` is given tensors. */
  (labels: Tensor, predictions: Tensor): Tensor;
  /** The same loss with other defaults, as for `tf.fit`. */
  with(options: Options & LossOptions): Loss<Options>;
}

export const FLOAT_DTYPES: readonly FloatDType[] = ["float32", "float64", "float16", "bfloat16"];

export function defineLoss<Options extends object>(
  name: string,
  formula: Formula<Options>,
  defaults: object = {},
): Loss<Options> {
  const attempt = `run tf.losses.${name}`;
  const known = [...formula.options, "reduction", ...WEIGHT_OPTIONS, "dtype"];
  const loss = define<(labels: Input, predictions: Input, options?: object) => Tensor>(
    `losses.${name}`,
    known,
    (labels, predictions, given = {}) => {
      const set = Object.entries(given).filter(([, value]) => value !== undefined);
      const stated = { ...defaults, ...Object.fromEntries(set) } as Options & LossOptions;
      const [outputs, options] = preferLogits(formula, asOutputs(attempt, predictions), stated);
      const y = options.dtype
        ? castTo(outputs, oneOf("dtype", options.dtype, FLOAT_DTYPES))
        : widened(outputs);
      return computeLoss(attempt, formula, [labels, y], options);
    },
  );
  const withOptions = (options: Options & LossOptions, ...extra: []) => {
    refuseStray(attempt, [options], extra);
    checkOptions(attempt, options, known);
    formula.prepare({ ...defaults, ...options }, attempt);
    return defineLoss(name, formula, { ...defaults, ...options });
  };
  return Object.assign(loss, { with: withOptions }) as Loss<Options>;
}

function preferLogits<Options>(
  { undoes }: Formula<Options>,
  outputs: Tensor,
  options: Options & LossOptions,
) {
  const { fromLogits = false, axis = -1 } = options as { fromLogits?: unknown; axis?: unknown };
  const logits = undoes && fromLogits === false && axis === -1 && logitsOf(outputs, undoes);
  return logits ? ([logits, { ...options, fromLogits: true }] as const) : ([outputs, options] as const);
}

/** Call it inside `define`. */
export function computeLoss<Options>(
  attempt: string,
  formula: Formula<Options>,
  [labels, predictions]: [Input, Tensor],
  options: Options & LossOptions,
): Tensor {
  const { reduction = "mean" } = options;
  checkChoice(attempt, "reduction", reduction, REDUCTIONS);
  const compute = formula.prepare(options, attempt);
  // What is not reduced here is weighed by `fit`, after whatever else the caller does with it.
  const isReduced = reduction !== "none" && reduction !== null;
  const own = weightingOf(options, predictions.dtype);
  const weighting = isReduced ? withBatchWeights(own, predictions) : own;
  const values = compute({ attempt, labels, predictions, keptAxes: rankOfWeighting(weighting) });
  const reduced = reduce(values, weighting, reduction);
  return isReduced ? noteReduced(reduced) : reduced.result;
}
