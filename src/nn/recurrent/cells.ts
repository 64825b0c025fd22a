/** Recurrences one step at a time: for decoders, and for `RNN` to go over sequences with. */
import { cannot } from "../../../ffi/error.ts";
import { show } from "../../../meta/show.ts";
import { checkFlag, checkOptions, refuseStray } from "../../base/options.ts";
import { raw } from "../../ops/raw.ts";
import type { Input } from "../../ops/types.ts";
import { asTensor } from "../../tensor/convert.ts";
import { tidy } from "../../tensor/scope.ts";
import { disposable } from "../../tensor/structure.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import type { Floats, ForwardOptions } from "../base/types.ts";
import { Module } from "../module.ts";
import { CELL_OPTIONS, type CellOptions, type Gated, type HiddenState, twinOptions } from "./gated.ts";
import { GRU, GRU_OPTIONS, type GRUCellOptions } from "./gru.ts";
import { LSTM, LSTM_OPTIONS, type LSTMCellOptions, type LSTMState } from "./lstm.ts";
import { type StateInput, TWIN, type WithState } from "./recurrent.ts";
import { SimpleRNN } from "./simple_rnn.ts";

/** One step of a recurrence. The state is a tensor, or any nesting of them, each with the batch first. */
export interface Cell<State = unknown> {
  /** The state before the first step, given an input such as a step takes. */
  initialState(x: Tensor): State;
  step(x: Tensor, state: State, options: ForwardOptions): WithState<State, Tensor>;
}

/** A cell that runs a built-in layer, which `RNN` can then give whole sequences. */
export abstract class GatedCell<State extends HiddenState> extends Module implements Cell<State> {
  /** It has the weights. */
  readonly layer: Gated<State>;
  readonly #options: CellOptions;

  protected constructor(
    Layer: new (units: number, options: object) => Gated<State>,
    { units, options, known }: { units: number; options: CellOptions; known: readonly string[] },
  ) {
    super();
    checkOptions(`create ${new.target.name}`, options, [...CELL_OPTIONS, ...known, "dtype", "trainable"]);
    this.layer = new Layer(units, options);
    this.#options = options;
  }

  /** Zeros, for as many examples as `x` has. */
  initialState(x: Input): State {
    const { units, computeDtype } = this.layer;
    const zeros = () => raw.Fill([asTensor(x, "make a state").dim(0), units], 0, { T: computeDtype });
    const hasCell = this.layer instanceof LSTM;
    return disposable(
      tidy(() => (hasCell ? { hidden: zeros(), cell: zeros() } : { hidden: zeros() })),
    ) as never;
  }

  /** Takes [batch, inputs] one step on from `state`: by default, from zeros. */
  step(
    x: Input,
    state?: StateInput<State> | State,
    options: ForwardOptions = {},
  ): WithState<State> & Disposable {
    const training = isTraining(this.constructor.name, options);
    return disposable(
      tidy(() => {
        const steps = asTensor(x, `run ${this.constructor.name}`, this.layer.computeDtype).expandDims(1);
        return this.layer.forwardWithState(steps, { initialState: state as StateInput<State>, training });
      }),
    );
  }

  /** @internal */
  [TWIN](): this {
    return Reflect.construct(this.constructor, [this.layer.units, twinOptions(this.#options)]);
  }
}

/** One step of a `SimpleRNN`. */
export class SimpleRNNCell extends GatedCell<HiddenState> {
  constructor(units: number, options: CellOptions = {}) {
    super(SimpleRNN, { units, options, known: [] });
  }
}

/** One step of a `GRU`. */
export class GRUCell extends GatedCell<HiddenState> {
  constructor(units: number, options: GRUCellOptions = {}) {
    super(GRU, { units, options, known: GRU_OPTIONS });
  }
}

/**
 * One step of an `LSTM`.
 *
 * @example
 * ```ts
 * using cell = new tf.nn.LSTMCell(8);
 * const { state } = cell.step([[1, 2, 3]]);
 * cell.step([[4, 5, 6]], state).output.shape; // [1, 8]
 * ```
 */
export class LSTMCell extends GatedCell<LSTMState> {
  constructor(units: number, options: LSTMCellOptions = {}) {
    super(LSTM, { units, options, known: LSTM_OPTIONS });
  }
}

/** Cells that act as one: each takes the output of the one before. Its state is an array of theirs. */
export class StackedRNNCells extends Module implements Cell<unknown[]> {
  readonly cells: readonly Cell[];

  constructor(cells: readonly Cell[], ...stray: []) {
    super();
    const attempt = "create StackedRNNCells";
    refuseStray(attempt, [cells], stray);
    if (!Array.isArray(cells) || cells.length === 0)
      throw cannot(attempt, `it takes an array of cells, not ${show(cells)}`);
    this.cells = cells.map((cell) => checkCell(attempt, cell));
  }

  /** Each cell's own. They are all shown `x`, to tell the size of the batch. */
  initialState(x: Input): unknown[] {
    return disposable(tidy(() => this.cells.map((cell) => cell.initialState(asTensor(x, "make a state")))));
  }

  /** Takes [batch, inputs] one step on from `state`: by default, from `initialState`. */
  step(
    x: Input,
    state?: readonly unknown[],
    options: ForwardOptions = {},
  ): WithState<unknown[]> & Disposable {
    const training = isTraining("StackedRNNCells", options);
    const run = () => {
      let output = asTensor(x, "run StackedRNNCells");
      const next = this.cells.map((cell, i) => {
        const taken = cell.step(output, state?.[i] ?? cell.initialState(output), { training });
        output = taken.output;
        return taken.state;
      });
      return { output: output as Floats, state: next };
    };
    return disposable(tidy(run)) as never;
  }

  /** @internal */
  [TWIN](): StackedRNNCells {
    return new StackedRNNCells(this.cells.map(twinOf));
  }
}

function isTraining(cell: string, options: ForwardOptions): boolean {
  checkOptions(`run ${cell}`, options, ["training"]);
  return checkFlag(`run ${cell}`, "training", options.training ?? false);
}

export function checkCell<State>(attempt: string, cell: Cell<State>): Cell<State> {
  if (typeof cell?.step === "function" && typeof cell.initialState === "function") return cell;
  throw cannot(attempt, `a cell must have the methods initialState and step, and ${show(cell)} does not`);
}

export function twinOf<State>(cell: Cell<State>): Cell<State> {
  if (cell instanceof GatedCell || cell instanceof StackedRNNCells) return cell[TWIN]() as Cell<State>;
  throw cannot("create Bidirectional", "it cannot copy a cell of your own. Give it a backwardLayer");
}
