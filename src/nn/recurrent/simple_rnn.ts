import type { Tensor } from "../../tensor/tensor.ts";
import { withInputSize } from "../base/options.ts";
import type { Floats } from "../base/types.ts";
import { type CellOptions, Gated, type HiddenState, type Step } from "./gated.ts";
import type { SequenceOptions } from "./recurrent.ts";

/** The options of a new SimpleRNN. */
export interface SimpleRNNOptions extends CellOptions, SequenceOptions {}

/**
 * `hidden = activation(x · kernel + bias + hidden · recurrentKernel)`, over [batch, time, inputs].
 *
 * @example
 * ```ts
 * using rnn = new tf.nn.SimpleRNN(8, { returnSequences: true });
 * rnn.forward(tf.ones([2, 5, 3])).shape; // [2, 5, 8]
 * ```
 */
export class SimpleRNN extends Gated<HiddenState> {
  constructor(units: number, options?: SimpleRNNOptions);
  constructor(inputs: number, units: number, options?: SimpleRNNOptions);
  constructor(...args: unknown[]) {
    const [inputs, [units], options] = withInputSize<SimpleRNNOptions>("create SimpleRNN", args, 1);
    super({ inputs, units: units!, known: [], gates: 1, state: ["hidden"] }, options);
  }

  protected stepWith(kernel: Tensor): Step<HiddenState> {
    return (_, projected, hidden) => ({
      hidden: this.activate(projected.add(hidden.matMul(kernel))) as Floats,
    });
  }
}
