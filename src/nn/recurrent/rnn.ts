import { raw } from "../../ops/raw.ts";
import type { Input } from "../../ops/types.ts";
import { leavesLike, withLeaves } from "../../tensor/structure.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { type Cell, checkCell, GatedCell, StackedRNNCells, twinOf } from "./cells.ts";
import { Recurrent, type SequenceOptions, TWIN } from "./recurrent.ts";
import { blankStep, swapped, type Unrolled, type Unrolling, unroll } from "./unroll.ts";

/**
 * Goes over [batch, time, ...] with any cell, or with a stack of them.
 *
 * @example
 * ```ts
 * using rnn = new tf.nn.RNN([new tf.nn.LSTMCell(8), new tf.nn.GRUCell(4)]);
 * rnn.forward(tf.ones([2, 5, 3])).shape; // [2, 4]
 * ```
 */
export class RNN<State = unknown[]> extends Recurrent<State> {
  readonly cell: Cell<State>;
  readonly #options: SequenceOptions;

  constructor(cell: Cell<State> | readonly Cell[], options: SequenceOptions = {}) {
    super(options, []);
    this.cell = checkCell(
      this.attempt,
      (Array.isArray(cell) ? new StackedRNNCells(cell) : cell) as Cell<State>,
    );
    this.#options = { ...options };
    if (options.trainable === false) this.trainable = false;
  }

  /** @internal */
  [TWIN](changes: SequenceOptions): RNN<State> {
    return new RNN(twinOf(this.cell), { ...this.#options, ...changes });
  }

  protected override accept(x: Input): Tensor {
    return this.elements(x, ["...", "batch", "time"]);
  }

  protected firstState(x: Tensor): State {
    return this.cell.initialState(blankStep(x));
  }

  protected unroll(x: Tensor, how: Unrolling<State>): Unrolled<State> {
    return unrollCell(this.cell, x, how) as Unrolled<State>;
  }
}

function unrollCell(cell: Cell, x: Tensor, how: Unrolling<unknown>): Unrolled<unknown> {
  const { state, mask, training, wantsAll } = how;
  if (cell instanceof GatedCell) {
    const options = { initialState: state as never, mask, training };
    if (!wantsAll) return cell.layer.forwardWithState(x, options);
    const { outputs, state: last } = cell.layer.run(x, options);
    return { output: outputs, state: last };
  }
  if (cell instanceof StackedRNNCells) {
    // No cell depends on a later one, so each can take the whole sequence in turn.
    let output = x;
    const states = cell.cells.map((each, i, { length }) => {
      const done = unrollCell(each, output, {
        ...how,
        state: (state as unknown[])[i],
        wantsAll: wantsAll || i < length - 1,
      });
      output = done.output;
      return done.state;
    });
    return { output, state: states };
  }
  // This makes the cell's weights outside the loop, and shows the shape of its output.
  const hidden = raw.ZerosLike(cell.step(blankStep(x), state, { training: false }).output);
  const step = (last: { inner: unknown }, row: Tensor) => {
    const next = cell.step(row, last.inner, { training });
    return {
      hidden: next.output,
      inner: withLeaves(state, leavesLike(state, next.state, { what: "take a step: its state" })),
    };
  };
  const done = unroll(step, swapped(x), { ...how, state: { hidden, inner: state } });
  return { output: done.output, state: done.state.inner };
}
