/** The loop that every recurrent layer runs. Call these inside a `tidy`. */
import { scan } from "../../function/scan.ts";
import { dimsOf } from "../../graph/sizes.ts";
import { withShape } from "../../library/composite/sparse_tensor.ts";
import { axesOf } from "../../library/operands.ts";
import { raw } from "../../ops/raw.ts";
import { leavesLike, leavesOf, withLeaves } from "../../tensor/structure.ts";
import { partialShapeOf, type Tensor } from "../../tensor/tensor.ts";
import { staticSize } from "../base/inputs.ts";

export interface Unrolling<State> {
  readonly state: State;
  /** [batch, time] */
  readonly mask: Tensor | undefined;
  readonly training: boolean;
  /** Whether the output is that of every step, or only of the last. */
  readonly wantsAll: boolean;
}

export interface Unrolled<State> {
  readonly output: Tensor;
  readonly state: State;
}

/** A step's output is the `hidden` of its state. `rows` is [time, batch, ...]. */
export function unroll<State extends { hidden: Tensor }>(
  step: (state: State, row: Tensor) => State,
  rows: Tensor,
  { state: first, mask, wantsAll }: Unrolling<State>,
): Unrolled<State> {
  const advance = (last: State, [row, isReal]: Tensor[]): [State, Tensor | null] => {
    const next = step(last, row!);
    const state = isReal ? chosen(isReal, next, last) : next;
    return [state, wantsAll ? state.hidden : null];
  };
  const sequences = mask ? [rows, swapped(mask)] : [rows];
  // A decoder takes one step at a time, and a loop would cost more than the step.
  if (staticSize(rows, 0) === 1) {
    const [state] = advance(
      first,
      sequences.map((steps) => steps.squeeze(0)),
    );
    return { output: wantsAll ? state.hidden.expandDims(1) : raw.Identity(state.hidden), state };
  }
  const loop = (steps: Tensor[]) => scan(advance as never, first, steps) as unknown as [State, Tensor | null];
  const [state, outputs] = staticSize(rows, 0) > 0 ? loop(sequences) : atLeastOnce(loop, first, sequences);
  return { output: outputs ? swapped(outputs) : raw.Identity(state.hidden), state };
}

/** A loop of no steps cannot tell the shape of its outputs, so it takes one on zeros, which is then discarded. */
function atLeastOnce<State>(
  loop: (sequences: Tensor[]) => [State, Tensor | null],
  first: State,
  sequences: Tensor[],
): [State, Tensor | null] {
  const length = raw.Shape(sequences[0]).slice("0");
  const isEmpty = length.equal(0);
  const padded = sequences.map((steps) => {
    const rest = partialShapeOf(steps)!.slice(1);
    return withShape(raw.Pad(steps, [[0, isEmpty.cast("int32")], ...rest.map(() => [0, 0])]), [-1, ...rest]);
  });
  const [state, outputs] = loop(padded);
  return [chosen(isEmpty, first, state), outputs && raw.StridedSlice(outputs, [0], [length], [1])];
}

/** From [batch, time, ...] to [time, batch, ...], or back. */
export function swapped(x: Tensor): Tensor {
  return x.transpose([1, 0, ...axesOf(x.shape.length).slice(2)]);
}

/** Zeros of the shape of one step of [batch, time, ...]. */
export function blankStep(x: Tensor): Tensor {
  return raw.Fill(dimsOf(x).toSpliced(1, 1), x.dtype === "string" ? "" : 0, { T: x.dtype });
}

/** `mask` has the first axes of `x`. */
export function zeroedUnless(x: Tensor, mask: Tensor): Tensor {
  return x.where(toRankOf(x, mask), 0);
}

/** `next` for the examples that `isReal` holds for, and `last` for the others. */
function chosen<State>(isReal: Tensor, next: State, last: State): State {
  const fresh = leavesLike(last, next, { what: "take a step: its state" }) as Tensor[];
  const parts = (leavesOf(last) as Tensor[]).map((old, i) => fresh[i]!.where(toRankOf(old, isReal), old));
  return withLeaves(last, parts) as State;
}

function toRankOf(x: Tensor, mask: Tensor): Tensor {
  return mask.shape.length < x.shape.length ? toRankOf(x, mask.expandDims(-1)) : mask;
}
