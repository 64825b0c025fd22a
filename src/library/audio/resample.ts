/** Changing the sample rate, by a windowed sinc with a filter for each phase between two samples. */
import { type Int, larger, minus, overUp, plus, times } from "../../graph/sizes.ts";
import { raw } from "../../ops/raw.ts";
import { tidy } from "../../tensor/scope.ts";
import { define, refuse } from "../define.ts";
import { intOf } from "../ints.ts";
import { alongLastAxis } from "../last_axis.ts";
import { conv1d } from "../nn/convolution.ts";
import { withOneBatchAxis } from "../nn/layout.ts";
import { checkRank, isFloat, tensorOf } from "../operands.ts";
import { commonDivisor } from "../signal/frames.ts";
import { positions, withLengths } from "../signal/lengths.ts";
import { float64Of, kaiser } from "../signal/windows.ts";
import type { FloatDType, Input, Size, Tensor } from "../types.ts";

// Together these pass 90% of the lower rate's band, and stop what is above that band by about 100 dB.
const CUTOFF = 0.95;
const ZERO_CROSSINGS = 64;
const BETA = 10;

/** Rates with no large common divisor have thousands of phases, whose filters would be mostly zeros in one array. */
const PHASES_AT_ONCE = 64;
/** Past this many phases most are interpolated, unless the filter is too long to run at every sample. */
const MANY_PHASES = 1024;
const LONGEST_STEP = 16;
/** With this many, interpolation adds an error below what the filter lets through. */
const NODES = 9;
const GREATEST_RATE = 2 ** 20;
const GREATEST_RATIO = 1000;

export function rateOf(value: unknown, name: string): number {
  const rate = intOf(value, name, 1);
  if (typeof rate !== "number") refuse(`${name} must be known while tracing: pass a plain number`);
  return rate <= GREATEST_RATE ? rate : refuse(`${name} must be at most ${GREATEST_RATE}, not ${rate}`);
}

/** The share of the input's band that passes, and how many samples the filter reaches to each side. */
function filterOf(up: number, down: number): { band: number; reach: number } {
  const band = CUTOFF * Math.min(1, up / down);
  return { band, reach: Math.ceil(ZERO_CROSSINGS / band) };
}

/** Convolves `[rows, samples]` with the filters for some moments. `width` samples count, from `start` on. */
function filtered(
  rows: Tensor,
  moments: Tensor,
  { band, reach, start, width, stride }: Record<"band" | "reach" | "start" | "width" | "stride", number>,
): Tensor {
  const distance = positions(width).add(start).expandDims(1).sub(moments);
  const angle = distance.mul(Math.PI * band);
  const sinc = raw.SelectV2(angle.equal(0), 1, raw.DivNoNan(angle.sin(), angle));
  const taps = sinc
    .mul(band)
    .mul(kaiser(distance.div(reach), float64Of(BETA)))
    .where(distance.abs().less(reach), 0);
  return conv1d(rows.expandDims(-1), taps.cast(rows.dtype).expandDims(1), stride, "VALID");
}

/** Adds the filter's reach of zeros at both ends, and makes the rest `length` long. */
const padded = (rows: Tensor, length: Int, reach: number): Tensor =>
  raw.Pad(rows, [
    [0, 0],
    [reach, plus(minus(length, rows.dim(1)), reach + 1)],
  ]);

/** How many samples the result has. The product may not fit in int32. */
function lengthOf(rows: Tensor, up: number, down: number): Int {
  const samples = rows.dim(1);
  if (typeof samples === "number") return Math.ceil((samples * up) / down);
  return samples
    .cast("int64")
    .mul(up)
    .add(down - 1)
    .floorDiv(down)
    .cast("int32");
}

/** Makes `up` samples of every `down`, in each row of `[rows, samples]`, with a filter for each phase. */
function byPhases(rows: Tensor, up: number, down: number): Tensor {
  const { band, reach } = filterOf(up, down);
  const blocks = larger(overUp(rows.dim(1), down), 1);
  const whole = padded(rows, times(blocks, down), reach);
  const groups: Tensor[] = [];
  for (let first = 0; first < up; first += PHASES_AT_ONCE) {
    const count = Math.min(PHASES_AT_ONCE, up - first);
    const start = Math.floor((first * down) / up);
    const width = Math.floor(((first + count - 1) * down) / up) - start + 2 * reach + 1;
    groups.push(
      tidy(() => {
        const moments = positions(count)
          .add(first)
          .mul(down / up);
        const part = raw.Slice(whole, [0, start], [-1, plus(times(minus(blocks, 1), down), width)]);
        return filtered(part, moments, { band, reach, start: start - reach, width, stride: down });
      }),
    );
  }
  const joined = raw.Reshape(groups[0]!.concat(groups.slice(1), -1), [rows.dim(0), times(blocks, up)]);
  return withLengths(joined, [lengthOf(rows, up, down)]);
}

/** The same from the filters of a few phases, at Chebyshev's nodes. A polynomial through those gives the others. */
function byInterpolation(rows: Tensor, up: number, down: number): Tensor {
  const { band, reach } = filterOf(up, down);
  const degrees = positions(NODES);
  const angles = degrees.add(0.5).mul(Math.PI / NODES);
  const window = { band, reach, start: -reach, width: 2 * reach + 1, stride: 1 };
  const atNodes = filtered(padded(rows, rows.dim(1), reach), angles.cos().add(1).div(2), window);

  const polynomials = (angles: Tensor) => angles.expandDims(1).mul(degrees).cos();
  const phases = raw.Acos(
    positions(up)
      .mul(2 / up)
      .sub(1),
  );
  const weights = raw
    .MatMul(polynomials(phases), polynomials(angles), { transpose_b: true })
    .mul(2)
    .sub(1)
    .div(NODES);
  const moments = positions(lengthOf(rows, up, down), "int64").mul(down);
  const around = atNodes.gather(moments.floorDiv(up), 1);
  return around.mul(weights.cast(rows.dtype).gather(raw.FloorMod(moments, up))).sum(-1);
}

/**
 * Changes the sample rate of `[samples]` or `[..., samples, channels]`. What the new rate cannot hold is filtered out.
 *
 * @example
 * ```ts
 * tf.audio.resample(tf.zeros([44100, 2]), 44100, 16000).shape; // [16000, 2]
 * ```
 */
export const resample: <D extends FloatDType = "float32">(
  audio: Input<D>,
  fromRate: Size,
  toRate: Size,
) => Tensor<D> = define("audio.resample", (audio, fromRate, toRate) => {
  const x = tensorOf(audio);
  checkRank(x, "the audio", 1, Infinity);
  if (!isFloat(x.dtype)) refuse(`the audio must hold floats, not ${x.dtype}`);
  const [from, to] = [rateOf(fromRate, "fromRate"), rateOf(toRate, "toRate")];
  if (from === to) return x;
  if (Math.max(from / to, to / from) > GREATEST_RATIO)
    refuse(`${from} Hz and ${to} Hz are over ${GREATEST_RATIO} times apart`);
  const divisor = commonDivisor(from, to);
  const [up, down] = [to / divisor, from / divisor];
  const method = up > MANY_PHASES && down < LONGEST_STEP * up ? byInterpolation : byPhases;
  return alongLastAxis(x, x.rank === 1 ? -1 : -2, (signals) =>
    withOneBatchAxis(signals, 1, (rows) => method(rows, up, down)),
  );
});
