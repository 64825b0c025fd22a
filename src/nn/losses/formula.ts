/** What a loss and the metric of the same name share: the value of each example, before any reduction. */
import { tensorOf } from "../../library/operands.ts";
import type { Input } from "../../ops/types.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import type { Squashing } from "../base/logits.ts";
import { denseLabels } from "./labels.ts";

/** Keeps logarithms and quotients finite, as in Keras. */
export const EPSILON = 1e-7;

export interface Values {
  readonly values: Tensor;
  /** False for those that the formula leaves out. */
  readonly mask?: Tensor;
  /** Set where an example's value is yet to be taken, as the mean along this axis. */
  readonly meanAxis?: number;
}

export interface Operands {
  readonly attempt: string;
  readonly labels: Input;
  readonly predictions: Tensor;
  /** How many of the first axes must be kept apart, as they have weights of their own. */
  readonly keptAxes: number;
}

/** Checks its options, and gives what computes the values. */
export interface Formula<Options = object> {
  readonly options: readonly string[];
  /** The activation that `fromLogits` undoes, where the logits give a more exact result. */
  readonly undoes?: Squashing;
  prepare(options: Options, attempt: string): (operands: Operands) => Values;
}

type Dense = (labels: Tensor, predictions: Tensor) => Tensor;

/** A formula with a label for each prediction, which itself reduces them to a value for each example. */
export function byRow<Options = object>(
  options: readonly string[],
  prepare: (options: Options, attempt: string) => Dense,
): Formula<Options> {
  return {
    options,
    prepare(given, attempt) {
      const compute = prepare(given, attempt);
      return (operands) => ({ values: compute(...paired(operands)) });
    },
  };
}

/** A formula with a value for each prediction. An example's value is their mean along `axis`. */
export function byElement<Options extends object = object>(
  options: readonly string[],
  prepare: (options: Options, attempt: string) => Dense,
): Formula<Options> {
  return {
    options,
    prepare(given, attempt) {
      const compute = prepare(given, attempt);
      const { axis = -1 } = given as { axis?: number };
      return (operands) => {
        const values = compute(...paired(operands));
        const isKept = values.rank !== null && values.rank <= operands.keptAxes;
        return isKept ? { values } : { values, meanAxis: axis };
      };
    },
  };
}

export function exampleValues({ values, meanAxis }: Values): Tensor {
  return meanAxis === undefined ? values : values.mean(meanAxis);
}

/** Where only one of the two has a last axis of 1, Keras drops it, or for a vector adds it to the other. */
function paired({ attempt, labels: given, predictions }: Operands): [Tensor, Tensor] {
  const labels = denseLabels(attempt, given, predictions);
  const [own, rank] = [tensorOf(given).rank, predictions.rank];
  if (rank === 1 && own === 2) return [labels.expandDims(-1), predictions.expandDims(-1)];
  if (own !== null && own > 1 && rank === own + 1) return [labels.squeeze(-1), predictions.squeeze(-1)];
  return [labels, predictions];
}
