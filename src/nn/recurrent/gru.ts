import { checkFlag } from "../../base/options.ts";
import { raw } from "../../ops/raw.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { activationOf, withInputSize } from "../base/options.ts";
import type { Activation, Floats } from "../base/types.ts";
import { affine } from "../core/dense.ts";
import { type CellOptions, Gated, type HiddenState, type Step } from "./gated.ts";
import type { SequenceOptions } from "./recurrent.ts";

/** The options of a new GRUCell. */
export interface GRUCellOptions extends CellOptions {
  /** That of the gates. By default, sigmoid. */
  recurrentActivation?: Activation;
  /** Whether the reset gate acts after the recurrent product, which then has a bias too. By default, true. */
  resetAfter?: boolean;
}

/** The options of a new GRU. */
export interface GRUOptions extends GRUCellOptions, SequenceOptions {}

export const GRU_OPTIONS: readonly string[] = ["recurrentActivation", "resetAfter"];

/**
 * Gated recurrent units over [batch, time, inputs]. Its weights hold three gates side by side: update, reset and
 * candidate.
 *
 * @example
 * ```ts
 * using gru = new tf.nn.GRU(8);
 * gru.forward(tf.ones([2, 5, 3])).shape; // [2, 8]
 * ```
 */
export class GRU extends Gated<HiddenState> {
  readonly #gate: (x: Tensor) => Tensor;
  readonly #resetAfter: boolean;

  constructor(units: number, options?: GRUOptions);
  constructor(inputs: number, units: number, options?: GRUOptions);
  constructor(...args: unknown[]) {
    const attempt = "create GRU";
    const [inputs, [units], options] = withInputSize<GRUOptions>(attempt, args, 1);
    const resetAfter = checkFlag(attempt, "resetAfter", options?.resetAfter ?? true);
    const gate = activationOf(attempt, options?.recurrentActivation ?? "sigmoid");
    super(
      { inputs, units: units!, known: GRU_OPTIONS, gates: 3, state: ["hidden"], hasTwoBiases: resetAfter },
      options,
    );
    this.#gate = gate;
    this.#resetAfter = resetAfter;
  }

  protected stepWith(kernel: Tensor): Step<HiddenState> {
    const parts = (x: Tensor) => raw.Split(1, x, { num_split: 3 }) as Tensor[];
    const blend = (last: Tensor, update: Tensor, candidate: Tensor): HiddenState => {
      const fresh = this.activate(candidate);
      return { hidden: fresh.add(this.#gate(update).mul(last.sub(fresh))) as Floats };
    };
    if (this.#resetAfter) {
      const bias = this.bias && this.read(this.bias).slice("1");
      return (last, projected, hidden) => {
        const [xUpdate, xReset, xCandidate] = parts(projected);
        const [update, reset, candidate] = parts(affine(hidden, { kernel, bias }));
        return blend(
          last.hidden,
          xUpdate!.add(update!),
          xCandidate!.add(this.#gate(xReset!.add(reset!)).mul(candidate!)),
        );
      };
    }
    const [update, reset, candidate] = parts(kernel);
    return (last, projected, hidden) => {
      const [xUpdate, xReset, xCandidate] = parts(projected);
      const remembered = this.#gate(xReset!.add(hidden.matMul(reset!))).mul(hidden);
      return blend(
        last.hidden,
        xUpdate!.add(hidden.matMul(update!)),
        xCandidate!.add(remembered.matMul(candidate!)),
      );
    };
  }
}
