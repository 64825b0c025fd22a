/** Floats as 8-bit multiples of a step. There is no offset, so zeros and masks stay exact. */
import { elementCount } from "../../tensor/values.ts";
import type { Constant } from "./constants.ts";

/** `levels * steps`, broadcast, is close to the tensor. */
export interface Quantized {
  readonly levels: Constant<Int8Array | Uint8Array>;
  readonly steps: Constant<Float32Array>;
}

/** The largest magnitude in each channel. Element `i` is in channel `floor(i / run) % peaks.length`. */
interface Channels {
  readonly shape: readonly number[];
  readonly run: number;
  readonly peaks: Float32Array;
}

const LEAST_CHANNEL_SIZE = 8;
/** With fewer steps than this between its extremes, a tensor is too far from zero for its spread. */
const LEAST_SPREAD = 32;
/** Kernels flush smaller floats to zero. */
const LEAST_NORMAL = 2 ** -126;

/** Undefined where 8 bits cannot hold the tensor: it is not finite, or most of its detail would be lost. */
export function toEightBits(tensor: Constant): Quantized | undefined {
  const { shape, values } = tensor;
  let [least, most, nonzero] = [Infinity, -Infinity, 0];
  for (let i = 0; i < values.length; i++) {
    least = Math.min(least, values[i]!);
    most = Math.max(most, values[i]!);
    if (values[i] !== 0) nonzero++;
  }
  const isSigned = least < 0 && most > 0;
  const top = isSigned ? 127 : most > 0 ? 255 : -255;
  const peak = Math.max(most, -least);
  if (!Number.isFinite(Math.fround(Math.fround(peak / top) * top))) return undefined;
  if (most - least < LEAST_SPREAD * Math.abs(peak / top)) return undefined;

  const { run, peaks, shape: stepShape } = bestChannels(tensor, peak);
  const steps = peaks.map((channelPeak) => channelPeak / top);
  const levels = isSigned ? new Int8Array(values.length) : new Uint8Array(values.length);
  let kept = 0;
  for (let i = 0; i < values.length; i++) {
    const step = steps[Math.floor(i / run) % steps.length]!;
    if (Math.abs(step) >= LEAST_NORMAL) levels[i] = Math.round(values[i]! / step);
    if (levels[i] !== 0) kept++;
  }
  if (kept < nonzero / 2) return undefined;
  return { levels: { shape, values: levels }, steps: { shape: stepShape, values: steps } };
}

/**
 * The data shows where its channels are, whichever op reads it: last in a kernel, first in an embedding or a
 * transposed one, and in the last two axes of a depthwise one.
 */
function bestChannels(tensor: Constant, peak: number): Channels {
  const { shape, values } = tensor;
  const rank = shape.length;
  let best: Channels = { shape: [], run: 1, peaks: Float32Array.of(peak) };
  let bestGain = 0;
  if (rank < 2) return best;
  for (const [from, to] of [
    [rank - 1, rank],
    [rank - 2, rank],
    [0, 1],
  ] as const) {
    const count = elementCount(shape.slice(from, to));
    if (count === 1 || count * LEAST_CHANNEL_SIZE > values.length) continue;
    const run = elementCount(shape.slice(to));
    const peaks = new Float32Array(count);
    for (let i = 0; i < values.length; i++) {
      const channel = Math.floor(i / run) % count;
      peaks[channel] = Math.max(peaks[channel]!, Math.abs(values[i]!));
    }
    // Bits of precision won for each element, less the bits that it pays towards the steps.
    const won = peaks.reduce((sum, own) => sum + (own > 0 ? Math.log2(peak / own) : 0), 0) / count;
    const gain = won - (32 * count) / values.length;
    if (gain <= bestGain) continue;
    bestGain = gain;
    best = { shape: shape.slice(from).map((size, i) => (from + i < to ? size : 1)), run, peaks };
  }
  return best;
}
