import { checkFlag } from "../../base/options.ts";
import { raw } from "../../ops/raw.ts";
import type { Input } from "../../ops/types.ts";
import { asTensor } from "../../tensor/convert.ts";
import { isRecord } from "../../tensor/structure.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { activationOf, initializerOf, withInputSize } from "../base/options.ts";
import type { Activation, Floats, ForwardOptions, InitializerChoice } from "../base/types.ts";
import type { Initializer } from "../initializers.ts";
import { type CellOptions, Gated, type Recurrence, type Step } from "./gated.ts";
import type { SequenceOptions } from "./recurrent.ts";

/** The options of a new LSTMCell. */
export interface LSTMCellOptions extends CellOptions {
  /** That of the gates. By default, sigmoid. */
  recurrentActivation?: Activation;
  /** Whether the forget gate's bias starts at 1, so that early gradients reach far back. By default, true. */
  unitForgetBias?: boolean;
}

/** The options of a new LSTM. */
export interface LSTMOptions extends LSTMCellOptions, SequenceOptions {}

export const LSTM_OPTIONS: readonly string[] = ["recurrentActivation", "unitForgetBias"];

/** What an LSTM carries from step to step. Both are [batch, units]. */
export interface LSTMState<T = Floats> {
  hidden: T;
  cell: T;
}

/** What an LSTM takes besides its sequences. */
export interface LSTMInputs extends ForwardOptions {
  /** By default, zeros. */
  initialState?: LSTMState<Input>;
  /** [batch, time]. A step where it is false keeps the state, and repeats the output before it. */
  mask?: Input;
}

/** The gates of an LSTM, whether its products are those of matrices or convolutions. */
export abstract class LongShortTerm extends Gated<LSTMState> {
  readonly #gate: (x: Tensor) => Tensor;
  readonly #axis: number;

  protected constructor(recurrence: Omit<Recurrence, "gates" | "state">, options: LSTMOptions) {
    const attempt = `create ${new.target.name}`;
    const gate = activationOf(attempt, options?.recurrentActivation ?? "sigmoid");
    const isOpen = checkFlag(attempt, "unitForgetBias", options?.unitForgetBias ?? true);
    const initialBias = (given: InitializerChoice) => (isOpen ? withOpenForgetGate(attempt, given) : given);
    const known = [...LSTM_OPTIONS, ...recurrence.known];
    super({ ...recurrence, known, gates: 4, state: ["hidden", "cell"], initialBias }, options);
    this.#gate = gate;
    // A step has no time axis.
    this.#axis = recurrence.channelAxis === 2 ? 1 : -1;
  }

  /** The hidden state's share of the gates. */
  protected abstract recur(hidden: Tensor, kernel: Tensor): Tensor;

  protected stepWith(kernel: Tensor): Step<LSTMState> {
    const gate = this.#gate;
    return (last, projected, hidden) => {
      const gates = projected.add(this.recur(hidden, kernel));
      const [input, forget, candidate, output] = raw.Split(this.#axis, gates, { num_split: 4 });
      const cell = gate(forget!)
        .mul(last.cell)
        .add(gate(input!).mul(this.activate(candidate!)));
      return { hidden: gate(output!).mul(this.activate(cell)), cell } as LSTMState;
    };
  }
}

function withOpenForgetGate(attempt: string, given: InitializerChoice): Initializer {
  const initialize = initializerOf(attempt, given);
  return (shape, options) => {
    const bias = asTensor(initialize(shape, options), attempt, "float32");
    const units = shape[0]! / 4;
    return bias.withSlice(`${units}:${2 * units}`, 1);
  };
}

/**
 * A long short-term memory over [batch, time, inputs]. Its weights hold four gates side by side: input,
 * forget, candidate and output.
 *
 * @example
 * ```ts
 * using lstm = new tf.nn.LSTM(8);
 * lstm.forward(tf.ones([2, 5, 3])).shape; // [2, 8]
 * ```
 */
export class LSTM extends LongShortTerm {
  constructor(units: number, options?: LSTMOptions);
  constructor(inputs: number, units: number, options?: LSTMOptions);
  constructor(...args: unknown[]) {
    const [inputs, [units], options] = withInputSize<LSTMOptions>("create LSTM", args, 1);
    const repeating = isRecord(options)
      ? { ...options, repeatInitialState: options.repeatInitialState ?? true }
      : options;
    super({ inputs, units: units!, known: [] }, repeating as LSTMOptions);
  }

  protected recur(hidden: Tensor, kernel: Tensor): Tensor {
    return hidden.matMul(kernel);
  }
}
