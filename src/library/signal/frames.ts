/** Cutting a signal into overlapping frames, and adding them up again. */
import {
  dimsOf,
  type Int,
  larger,
  minus,
  over,
  overUp,
  plus,
  product,
  times,
  vector,
} from "../../graph/sizes.ts";
import { raw } from "../../ops/raw.ts";
import { define } from "../define.ts";
import { intOf } from "../ints.ts";
import { axisIn, checkRank, knownRank, tensorOf } from "../operands.ts";
import type { DType, Input, Size, Tensor } from "../types.ts";
import { positions, withLengths } from "./lengths.ts";

export const commonDivisor = (a: number, b: number): number => (b === 0 ? a : commonDivisor(b, a % b));

/** The samples that so many frames cover. */
const spanOf = (count: Int, length: Int, step: Int): Int =>
  larger(plus(times(minus(count, 1), step), length), 0);

/** `[rows, columns]`, with `row * step + column` in each place. */
const staggered = (rows: Int, columns: Int, step: Int): Tensor =>
  raw.AddV2(raw.Mul(positions(rows, "int32"), step).expandDims(1), positions(columns, "int32"));

/** Options of `frame`. */
export interface FrameOptions<D extends DType = DType> {
  /** Keeps the frames that run past the end, filled up with `padValue`: by default zero. */
  padEnd?: boolean;
  padValue?: Input<D>;
  /** By default the last. */
  axis?: Size;
}

/** Replaces an axis by two: the frames, which start `frameStep` apart, and the `frameLength` samples of each. */
export const frame: <D extends DType = "float32">(
  signal: Input<D>,
  frameLength: Size,
  frameStep: Size,
  options?: FrameOptions<D>,
) => Tensor<D> = define<typeof frame>(
  "signal.frame",
  ["padEnd", "padValue", "axis"],
  (signal, frameLength, frameStep, { padEnd, padValue, axis = -1 } = {}) => {
    const x = tensorOf(signal);
    const at = axisIn(axis, knownRank(x, "the signal"));
    const [length, step] = [intOf(frameLength, "frameLength", 0), intOf(frameStep, "frameStep", 1)];
    const sizes = dimsOf(x);
    const [outer, inner] = [sizes.slice(0, at), sizes.slice(at + 1)];
    const count = padEnd
      ? overUp(sizes[at]!, step)
      : larger(plus(over(minus(sizes[at]!, length), step), 1), 0);
    const span = spanOf(count, length, step);
    // Copying runs of samples is much faster than copying each.
    const run = typeof length === "number" && typeof step === "number" ? commonDivisor(length, step) : 1;
    const runs = raw.Reshape(withLengths(x, [span, ...inner], padValue), [
      ...outer,
      over(span, run),
      run,
      ...inner,
    ]);
    const frames = raw.GatherV2(runs, staggered(count, over(length, run), over(step, run)), at);
    return raw.Reshape(frames, [...outer, count, length, ...inner]);
  },
);

/** Adds up `[..., frames, frameLength]`, with each frame `frameStep` later than the one before. */
export const overlapAndAdd: <D extends DType = "float32">(signal: Input<D>, frameStep: Size) => Tensor<D> =
  define("signal.overlapAndAdd", (signal, frameStep) => {
    const x = tensorOf(signal);
    checkRank(x, "the signal", 2, Infinity);
    const step = intOf(frameStep, "frameStep", 1);
    const [outer, count, length] = [dimsOf(x).slice(0, -2), x.dim(-2), x.dim(-1)];
    // Each frame is cut into pieces of one step. Piece j of frame i is added at place i + j.
    const [batch, pieces] = [product(vector(...outer)), overUp(length, step)];
    const places = plus(count, pieces);
    const cut = raw.Reshape(withLengths(x, [times(pieces, step)]), [batch, count, pieces, step]);
    const sums = raw.UnsortedSegmentSum(cut.transpose([1, 2, 0, 3]), staggered(count, pieces, 1), places);
    const joined = raw.Reshape(sums.transpose([1, 0, 2]), [...outer, times(places, step)]);
    return withLengths(joined, [spanOf(count, length, step)]);
  });
