import { invalid } from "../../../ffi/error.ts";
import { show } from "../../../meta/show.ts";
import { castTo } from "../../ops/cast.ts";
import { raw } from "../../ops/raw.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import type { Variable } from "../../variable/variable.ts";
import { COMMON_OPTIONS, Optimizer, type OptimizerOptions } from "./optimizer.ts";
import type { UpdateRule } from "./rule.ts";
import { Settings } from "./settings.ts";
import { averageIn, readRows } from "./slots.ts";

const { AddV2, Mul, Pow, RealDiv, Sqrt, Square, Sub } = raw;

/** The options of {@link Adam}. */
export interface AdamOptions extends OptimizerOptions {
  /** The decay of the mean gradient. 0.9 by default. */
  beta1?: number;
  /** The decay of the mean squared gradient. 0.999 by default. */
  beta2?: number;
  /** Added to the root of the latter. 1e-7 by default. */
  epsilon?: number;
}

/** The options of {@link AdamW}. */
export interface AdamWOptions extends AdamOptions {
  /** Each step first takes this, times the learning rate, off each weight, as a share. 0.004 by default. */
  weightDecay?: number;
  /** Picks the variables that do not decay, such as biases. */
  excludeFromDecay?: (variable: Variable) => boolean;
}

const ADAM_OPTIONS = [...COMMON_OPTIONS, "beta1", "beta2", "epsilon"] as const;

/**
 * Adam: steps by the mean gradient over the root of the mean squared gradient.
 *
 * @example
 * ```ts
 * using optimizer = new tf.optimizers.Adam({ learningRate: 3e-4, globalClipNorm: 1 });
 * ```
 */
export class Adam extends Optimizer {
  constructor(options: AdamOptions = {}) {
    const settings = new Settings("create Adam", options, ADAM_OPTIONS);
    super(settings, adam(settings));
  }
}

/**
 * Adam with weight decay that does not pass through the means.
 *
 * @example
 * ```ts
 * using optimizer = new tf.optimizers.AdamW({ weightDecay: 0.01, excludeFromDecay: (v) => v.rank === 1 });
 * ```
 */
export class AdamW extends Optimizer {
  constructor(options: AdamWOptions = {}) {
    const settings = new Settings("create AdamW", options, [
      ...ADAM_OPTIONS,
      "weightDecay",
      "excludeFromDecay",
    ]);
    super(settings, withDecay(adam(settings), settings));
  }
}

function adam(settings: Settings<AdamOptions>): UpdateRule {
  const values = [
    settings.number("beta1", "from 0 to below 1", 0.9),
    settings.number("beta2", "from 0 to below 1", 0.999),
    settings.number("epsilon", "of at least 0", 1e-7),
  ];
  return {
    defaultRate: 0.001,
    slots: { m: 0, v: 0 },
    begin({ rate, step, constant }) {
      const [beta1, beta2, epsilon] = values.map(constant) as [Tensor, Tensor, Tensor];
      const count = AddV2(castTo(step, rate.dtype), 1);
      const [power1, power2] = [Pow(beta1, count), Pow(beta2, count)];
      return ({ weights, slots: { m, v }, grad, rows }) => {
        if (!rows) {
          raw.ResourceApplyAdam(weights, m, v, power1, power2, rate, beta1, beta2, epsilon, grad);
          return;
        }
        // TensorFlow has no sparse kernel for Adam.
        const mean = averageIn(m!, { rows, value: grad, decay: beta1 });
        const meanSquare = averageIn(v!, { rows, value: Square(grad), decay: beta2 });
        const unbiased = RealDiv(Mul(rate, Sqrt(Sub(1, power2))), Sub(1, power1));
        raw.ResourceScatterSub(weights, rows, RealDiv(Mul(mean, unbiased), AddV2(Sqrt(meanSquare), epsilon)));
      };
    },
  };
}

function withDecay(rule: UpdateRule, settings: Settings<AdamWOptions>): UpdateRule {
  const decay = settings.number("weightDecay", "of at least 0", 0.004);
  const isExcluded = settings.given.excludeFromDecay ?? (() => false);
  if (typeof isExcluded !== "function") {
    throw invalid(`Cannot ${settings.attempt}: excludeFromDecay must be a function, not ${show(isExcluded)}`);
  }
  return {
    ...rule,
    begin(context) {
      const descend = rule.begin(context);
      const share = Mul(context.rate, decay);
      return (update) => {
        const { variable, weights, rows } = update;
        if (!isExcluded(variable)) {
          // A kernel copies a variable whose value is still held.
          const current = readRows(weights, rows);
          const loss = Mul(current, share);
          current.dispose();
          if (rows) raw.ResourceScatterSub(weights, rows, loss);
          else raw.AssignSubVariableOp(weights, loss);
        }
        descend(update);
      };
    },
  };
}
