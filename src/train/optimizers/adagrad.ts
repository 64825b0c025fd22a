import { raw } from "../../ops/raw.ts";
import { COMMON_OPTIONS, Optimizer, type OptimizerOptions } from "./optimizer.ts";
import { Settings } from "./settings.ts";

/** The options of {@link Adagrad}. */
export interface AdagradOptions extends OptimizerOptions {
  /** What the sum of squares starts at. 0.1 by default. */
  initialAccumulatorValue?: number;
  /** Added under the root. 1e-7 by default. */
  epsilon?: number;
}

/**
 * Adagrad: steps by the gradient over the root of the sum of all its squares so far.
 *
 * @example
 * ```ts
 * using optimizer = new tf.optimizers.Adagrad({ learningRate: 0.1 });
 * ```
 */
export class Adagrad extends Optimizer {
  constructor(options: AdagradOptions = {}) {
    const known = [...COMMON_OPTIONS, "initialAccumulatorValue", "epsilon"] as const;
    const settings = new Settings("create Adagrad", options, known);
    const initial = settings.number("initialAccumulatorValue", "of at least 0", 0.1);
    const epsilon = settings.number("epsilon", "of at least 0", 1e-7);
    super(settings, {
      defaultRate: 0.001,
      // Keras adds epsilon under the root, which no kernel does. Starting the sum with it is the same.
      slots: { accumulator: initial + epsilon },
      begin({ rate }) {
        return ({ weights, slots: { accumulator }, grad, rows }) => {
          if (rows) raw.ResourceSparseApplyAdagrad(weights, accumulator, rate, grad, rows);
          else raw.ResourceApplyAdagrad(weights, accumulator, rate, grad);
        };
      },
    });
  }
}
