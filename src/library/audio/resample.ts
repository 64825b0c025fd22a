/** Changing the sample rate, by a windowed sinc with a filter for each phase between two samples. */
import { larger, minus, over, overUp, plus, times } from "../../graph/sizes.ts";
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
const GREATEST_RATE = 2 ** 20;
const GREATEST_RATIO = 1000;

export function rateOf(value: unknown, name: string): number {
  const rate = intOf(value, name, 1);
  if (typeof rate !== "number") refuse(`${name} must be known while tracing: pass a plain number`);
  return rate <= GREATEST_RATE ? rate : refuse(`${name} must be at most ${GREATEST_RATE}, not ${rate}`);
}

/** Makes `up` samples of every `down`, in each row of `[rows, samples]`. */
function resampleRows(rows: Tensor, up: number, down: number): Tensor {
  const band = CUTOFF * Math.min(1, up / down);
  const reach = Math.ceil(ZERO_CROSSINGS / band);
  const samples = rows.dim(1);
  const blocks = larger(overUp(samples, down), 1);
  const padded = raw.Pad(rows, [
    [0, 0],
    [reach, plus(minus(times(blocks, down), samples), reach + 1)],
  ]);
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
        const distance = positions(width)
          .add(start - reach)
          .expandDims(1)
          .sub(moments);
        const angle = distance.mul(Math.PI * band);
        const sinc = raw.SelectV2(angle.equal(0), 1, raw.DivNoNan(angle.sin(), angle));
        const taps = sinc
          .mul(band)
          .mul(kaiser(distance.div(reach), float64Of(BETA)))
          .where(distance.abs().less(reach), 0);
        const part = raw.Slice(padded, [0, start], [-1, plus(times(minus(blocks, 1), down), width)]);
        return conv1d(part.expandDims(-1), taps.cast(rows.dtype).expandDims(1), down, "VALID");
      }),
    );
  }
  const joined = raw.Reshape(groups[0]!.concat(groups.slice(1), -1), [rows.dim(0), times(blocks, up)]);
  const whole = over(samples, down);
  return withLengths(joined, [
    plus(times(whole, up), overUp(times(minus(samples, times(whole, down)), up), down)),
  ]);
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
  return alongLastAxis(x, x.rank === 1 ? -1 : -2, (signals) =>
    withOneBatchAxis(signals, 1, (rows) => resampleRows(rows, to / divisor, from / divisor)),
  );
});
