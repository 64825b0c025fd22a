import { raw } from "../../ops/raw.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { COMMON_OPTIONS, Optimizer, type OptimizerOptions } from "./optimizer.ts";
import { Settings } from "./settings.ts";
import { averageIn } from "./slots.ts";

const { AddV2, Mul, Rsqrt, Square, Sub } = raw;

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
    const dense = centered ? raw.ResourceApplyCenteredRMSProp : raw.ResourceApplyRMSProp;
    super(settings, {
      defaultRate: 0.001,
      slots: { ...(centered && { mg: 0 }), rms: 0, momentum: 0 },
      begin({ rate, constant }) {
        const [decay, kept, epsilon] = values.map(constant) as [Tensor, Tensor, Tensor];
        return ({ weights, slots: { mg, rms, momentum }, grad, rows }) => {
          if (!rows) {
            dense(weights, ...(centered ? [mg] : []), rms, momentum, rate, decay, kept, epsilon, grad);
            return;
          }
          // The sparse kernels are for the CPU alone.
          const meanSquare = averageIn(rms!, { rows, value: Square(grad), decay });
          const spread = centered
            ? Sub(meanSquare, Square(averageIn(mg!, { rows, value: grad, decay })))
            : meanSquare;
          const change = AddV2(
            Mul(momentum!.sparseRead(rows), kept),
            Mul(Mul(rate, grad), Rsqrt(AddV2(spread, epsilon))),
          );
          raw.ResourceScatterUpdate(momentum, rows, change);
          raw.ResourceScatterSub(weights, rows, change);
        };
      },
    });
  }
}
