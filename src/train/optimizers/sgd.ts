import { raw } from "../../ops/raw.ts";
import { COMMON_OPTIONS, Optimizer, type OptimizerOptions } from "./optimizer.ts";
import type { UpdateRule } from "./rule.ts";
import { Settings } from "./settings.ts";

/** The options of {@link SGD}. */
export interface SGDOptions extends OptimizerOptions {
  /** How much of the last change is kept. 0 by default. */
  momentum?: number;
  /** Whether the momentum looks one step ahead. */
  nesterov?: boolean;
}

/**
 * Gradient descent, with or without momentum.
 *
 * @example
 * ```ts
 * using optimizer = new tf.optimizers.SGD({ learningRate: 0.1, momentum: 0.9 });
 * ```
 */
export class SGD extends Optimizer {
  constructor(options: SGDOptions = {}) {
    const settings = new Settings("create SGD", options, [...COMMON_OPTIONS, "momentum", "nesterov"]);
    const momentum = settings.number("momentum", "from 0 to 1", 0);
    const nesterov = settings.flag("nesterov");
    super(settings, momentum === 0 ? PLAIN : withMomentum(momentum, nesterov));
  }
}

const PLAIN: UpdateRule = {
  defaultRate: 0.01,
  slots: {},
  begin({ rate }) {
    return ({ weights, grad, rows }) => {
      if (rows) raw.ResourceScatterSub(weights, rows, raw.Mul(grad, rate));
      else raw.ResourceApplyGradientDescent(weights, rate, grad);
    };
  },
};

function withMomentum(momentum: number, use_nesterov: boolean): UpdateRule {
  return {
    ...PLAIN,
    slots: { momentum: 0 },
    begin({ rate, constant }) {
      const rest = [constant(momentum), { use_nesterov }];
      return ({ weights, slots, grad, rows }) => {
        if (rows) raw.ResourceSparseApplyKerasMomentum(weights, slots.momentum, rate, grad, rows, ...rest);
        else raw.ResourceApplyKerasMomentum(weights, slots.momentum, rate, grad, ...rest);
      };
    },
  };
}
