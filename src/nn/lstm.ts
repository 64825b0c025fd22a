import { checkInteger, checkOptions } from "../base/options.ts";
import { scan } from "../function/scan.ts";
import { raw } from "../ops/raw.ts";
import type { Input } from "../ops/types.ts";
import { group, tidy } from "../tensor/scope.ts";
import type { Tensor } from "../tensor/tensor.ts";
import { affine } from "./dense.ts";
import { asMask, checkFlag, checkForward, checkInput, type Floats, type ForwardOptions } from "./layer.ts";
import { Module } from "./module.ts";
import { partSeed } from "./seeds.ts";
import { shapeFrom, sizeAt, staticSize } from "./shapes.ts";
import { createWeight, type Weight, type WeightOptions } from "./weights.ts";

/** The options of a new LSTM. */
export interface LSTMOptions extends WeightOptions {
  /** Whether `forward` gives every step's output, or by default only the last. */
  returnSequences?: boolean;
}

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

type State = LSTMState<Tensor>;

/**
 * A long short-term memory over [batch, time, inputs]. Its weights hold four gates side by side: input,
 * forget, candidate and output.
 *
 * @example
 * ```ts
 * using lstm = new tf.nn.LSTM(3, 8);
 * lstm.forward(tf.ones([2, 5, 3])).shape; // [2, 8]
 * ```
 */
export class LSTM extends Module {
  /** [inputs, 4 * units] */
  readonly kernel: Weight;
  /** [units, 4 * units] */
  readonly recurrentKernel: Weight;
  readonly bias: Weight;
  readonly #units: number;
  readonly #returnSequences: boolean;

  constructor(inputs: number, units: number, options: LSTMOptions = {}) {
    super();
    const attempt = "create LSTM";
    checkOptions(attempt, options, ["returnSequences", "initializer", "seed"]);
    checkInteger(attempt, "inputs", inputs, [1]);
    this.#units = checkInteger(attempt, "units", units, [1]);
    this.#returnSequences = checkFlag(attempt, "returnSequences", options.returnSequences ?? false);
    this.kernel = createWeight(attempt, { ...options, name: "kernel", shape: [inputs, 4 * units] });
    this.recurrentKernel = createWeight(attempt, {
      name: "recurrentKernel",
      shape: [units, 4 * units],
      initializer: "orthogonal",
      seed: partSeed(attempt, options.seed, 1),
    });
    // The forget gate starts mostly open, so that early gradients reach far back.
    const initializer = (): Float32Array => new Float32Array(4 * units).fill(1, units, 2 * units);
    this.bias = createWeight(attempt, { name: "bias", shape: [4 * units], initializer });
  }

  /** The last output, [batch, units], or with `returnSequences` all of them, [batch, time, units]. */
  forward(x: Input, options: LSTMInputs = {}): Floats {
    return tidy(() => {
      const { outputs, state } = this.#scan(x, options, this.#returnSequences);
      return outputs ?? state.hidden;
    }) as Floats;
  }

  /** Every step's output, [batch, time, units], and the state to go on from. */
  run(x: Input, options: LSTMInputs = {}): { outputs: Floats; state: LSTMState } & Disposable {
    return group(tidy(() => this.#scan(x, options, true)) as { outputs: Floats; state: LSTMState });
  }

  #scan(x: Input, options: LSTMInputs, wantsOutputs: boolean): { outputs?: Tensor; state: State } {
    checkForward("LSTM", options, ["initialState", "mask"]);
    const input = checkInput("LSTM", x, { shape: ["batch", "time", this.kernel.shape[0]!] });
    // The inputs' share of the gates needs no state, so one product serves all steps.
    const sequences = [affine(input.transpose([1, 0, 2]), this)];
    if (options.mask !== undefined) {
      const expected = {
        name: "mask",
        dtype: "bool",
        shape: [staticSize(input, 0), staticSize(input, 1)],
      } as const;
      sequences.push(checkInput("LSTM", asMask("LSTM", options.mask), expected).transpose().expandDims(2));
    }
    const recurrent = this.recurrentKernel.read();
    const step = (last: State, [gates, mask]: Tensor[]): [State, Tensor | null] => {
      const next = advance(last.cell, gates!.add(last.hidden.matMul(recurrent)));
      const state = mask
        ? { hidden: next.hidden.where(mask, last.hidden), cell: next.cell.where(mask, last.cell) }
        : next;
      return [state, wantsOutputs ? state.hidden : null];
    };
    const [state, outputs] = scan(step, this.#firstState(input, options.initialState), sequences);
    return { outputs: outputs?.transpose([1, 0, 2]), state };
  }

  #firstState(input: Tensor, given: LSTMState<Input> | undefined): State {
    if (given === undefined) {
      const zeros = raw.Fill(shapeFrom([sizeAt(input, 0), this.#units]), 0, { T: "float32" });
      return { hidden: zeros, cell: zeros };
    }
    checkOptions("read an LSTM's initialState", given, ["hidden", "cell"]);
    const part = (key: keyof State): Tensor =>
      checkInput("LSTM", given[key], { name: `initialState.${key}`, shape: [input.shape[0]!, this.#units] });
    return { hidden: part("hidden"), cell: part("cell") };
  }
}

function advance(lastCell: Tensor, gates: Tensor): State {
  const [input, forget, candidate, output] = raw.Split(1, gates, { num_split: 4 });
  const cell = forget!.sigmoid().mul(lastCell).add(input!.sigmoid().mul(candidate!.tanh()));
  return { hidden: output!.sigmoid().mul(cell.tanh()), cell };
}
