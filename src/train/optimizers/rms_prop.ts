import { raw } from "../../ops/raw.ts";
import { COMMON_OPTIONS, Optimizer, type OptimizerOptions } from "./optimizer.ts";
import { Settings } from "./settings.ts";

/** The options of {@link RMSProp}. */
export interface RMSPropOptions extends OptimizerOptions {
  /** The decay of the mean squared gradient. 0.9 by default. */
  rho?: number;
  /** How much of the last change is kept. 0 by default. */
  momentum?: number;
  /** Added under the root. 1e-7 by default. */
  epsilon?: number;
  /** Divides by the gradient's standard deviation instead. */
  centered?: boolean;
}

/**
 * RMSProp: steps by the gradient over the root of its running mean square.
 *
 * @example
 * ```ts
 * using optimizer = new tf.optimizers.RMSProp({ momentum: 0.9, centered: true });
 * ```
 */
export class RMSProp extends Optimizer {
  constructor(options: RMSPropOptions = {}) {
    const known = [...COMMON_OPTIONS, "rho", "momentum", "epsilon", "centered"] as const;
    const settings = new Settings("create RMSProp", options, known);
    const values = [
      settings.number("rho", "from 0 to below 1", 0.9),
      settings.number("momentum", "from 0 to 1", 0),
      settings.number("epsilon", "of at least 0", 1e-7),
    ];
    const centered = settings.flag("centered");
    const [dense, sparse] = centered
      ? [raw.ResourceApplyCenteredRMSProp, raw.ResourceSparseApplyCenteredRMSProp]
      : [raw.ResourceApplyRMSProp, raw.ResourceSparseApplyRMSProp];
    super(settings, {
      defaultRate: 0.001,
      slots: { ...(centered && { mg: 0 }), rms: 0, momentum: 0 },
      begin({ rate, constant }) {
        const scalars = [rate, ...values.map(constant)];
        return ({ weights, slots: { mg, rms, momentum }, grad, rows }) => {
          const state = centered ? [mg, rms, momentum] : [rms, momentum];
          if (rows) sparse(weights, ...state, ...scalars, grad, rows);
          else dense(weights, ...state, ...scalars, grad);
        };
      },
    });
  }
}
