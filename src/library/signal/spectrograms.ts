/** Short-time spectra, and the mel scale. */
import { type Int, minus, plus } from "../../graph/sizes.ts";
import { raw } from "../../ops/raw.ts";
import { define, refuse } from "../define.ts";
import { intOf } from "../ints.ts";
import { checkRank, integersOf, tensorOf } from "../operands.ts";
import type { ComplexDType, FloatDType, Input, RealOf, Size, Tensor } from "../types.ts";
import { cosineTransform } from "./cosine.ts";
import { type ComplexOf, irfft, type RealDType, rfft, spectrumOf } from "./fourier.ts";
import { frame, overlapAndAdd } from "./frames.ts";
import { positions, withLengths } from "./lengths.ts";
import { float64Of, hannWindow, inFloats } from "./windows.ts";

/** Options of `stft` and `inverseStft`. */
export interface StftOptions {
  /** By default the least power of two that holds a frame. */
  fftLength?: Size | null;
  /** Makes the window that each frame is multiplied by. By default `hannWindow`, and with null there is none. */
  windowFn?: ((length: Size, options: { dtype: RealDType }) => Input) | null;
}

function fftLengthOf(frameLength: Int, { fftLength }: StftOptions): Int {
  if (fftLength != null) return intOf(fftLength, "fftLength", 1);
  if (typeof frameLength === "number") return 2 ** Math.ceil(Math.log2(frameLength));
  // The half keeps a rounding error from doubling a power of two.
  return raw.Pow(2, frameLength.cast("float64").sub(0.5).log().div(Math.LN2).ceil().relu()).cast("int32");
}

function windowed(frames: Tensor, length: Int, { windowFn = hannWindow }: StftOptions): Tensor {
  if (windowFn === null) return frames;
  if (typeof windowFn !== "function")
    refuse("windowFn must be a function, such as tf.signal.hammingWindow, or null");
  return raw.Mul(frames, windowFn(length, { dtype: frames.dtype as RealDType }));
}

/**
 * The short-time Fourier transform of `[..., samples]`, as `[..., frames, fftLength / 2 + 1]`.
 *
 * @example
 * ```ts
 * tf.signal.stft(tf.ones([16000]), 400, 160).abs();
 * ```
 */
export const stft: <D extends RealDType = "float32">(
  signals: Input<D>,
  frameLength: Size,
  frameStep: Size,
  options?: StftOptions & { padEnd?: boolean },
) => Tensor<ComplexOf<D>> = define<typeof stft>(
  "signal.stft",
  ["fftLength", "windowFn", "padEnd"],
  (signals, frameLength, frameStep, options = {}) => {
    const length = intOf(frameLength, "frameLength", 1);
    const frames = frame(signals, length, frameStep, { padEnd: options.padEnd });
    return rfft(windowed(frames, length, options) as Tensor<RealDType>, {
      fftLength: fftLengthOf(length, options),
    });
  },
);

/** Transforms each spectrum back, windows it again, and adds the frames up. The windows' gain is not divided out. */
export const inverseStft: <D extends ComplexDType = "complex64">(
  stfts: Input<D>,
  frameLength: Size,
  frameStep: Size,
  options?: StftOptions,
) => Tensor<RealOf<D>> = define<typeof inverseStft>(
  "signal.inverseStft",
  ["fftLength", "windowFn"],
  (stfts, frameLength, frameStep, options = {}) => {
    const spectra = spectrumOf(stfts) as Tensor<ComplexDType>;
    checkRank(spectra, "the spectra", 2, Infinity);
    const length = intOf(frameLength, "frameLength", 1);
    const frames = withLengths(irfft(spectra, { fftLength: fftLengthOf(length, options) }), [length]);
    return overlapAndAdd(windowed(frames, length, options), frameStep);
  },
);

/** Options of `linearToMelWeightMatrix`. */
export interface MelOptions<D extends FloatDType = FloatDType> {
  /** By default 20. */
  numMelBins?: Size;
  /** `fftLength / 2 + 1`. By default 129. */
  numSpectrogramBins?: Size;
  /** By default 8000. */
  sampleRate?: Input;
  /** Where the lowest band starts. By default 125. */
  lowerEdgeHertz?: number;
  /** Where the highest band ends. By default 3800. */
  upperEdgeHertz?: number;
  dtype?: D;
}

/** HTK's mel scale. */
const mels = (hertz: Tensor): Tensor => hertz.div(700).log1p().mul(1127);

/** The matrix `[spectrogram bins, mel bins]` that sums a spectrogram into triangular bands, evenly spaced in mels. */
export const linearToMelWeightMatrix: <D extends FloatDType = "float32">(
  options?: MelOptions<D>,
) => Tensor<D> = define<typeof linearToMelWeightMatrix>(
  "signal.linearToMelWeightMatrix",
  ["numMelBins", "numSpectrogramBins", "sampleRate", "lowerEdgeHertz", "upperEdgeHertz", "dtype"],
  ({
    numMelBins = 20,
    numSpectrogramBins = 129,
    sampleRate = 8000,
    lowerEdgeHertz = 125,
    upperEdgeHertz = 3800,
    dtype,
  } = {}) => {
    const [bands, bins] = [
      intOf(numMelBins, "numMelBins", 1),
      intOf(numSpectrogramBins, "numSpectrogramBins", 1),
    ];
    if (!(lowerEdgeHertz >= 0 && lowerEdgeHertz < upperEdgeHertz))
      refuse(
        `lowerEdgeHertz must be at least 0 and under upperEdgeHertz, but they are ${lowerEdgeHertz} and ${upperEdgeHertz}`,
      );
    if (typeof sampleRate === "number" && !(upperEdgeHertz <= sampleRate / 2))
      refuse(`upperEdgeHertz is ${upperEdgeHertz}, over half the sampleRate of ${sampleRate}`);
    const hertz = raw.DivNoNan(positions(bins).mul(float64Of(sampleRate)).div(2), float64Of(minus(bins, 1)));
    const [low, high] = [mels(float64Of(lowerEdgeHertz)), mels(float64Of(upperEdgeHertz))];
    const inBands = mels(hertz)
      .sub(low)
      .div(high.sub(low))
      .mul(float64Of(plus(bands, 1)));
    const fromCenter = inBands.expandDims(1).sub(positions(bands).add(1)).abs();
    return inFloats(raw.Sub(1, fromCenter).relu(), dtype);
  },
);

/** Mel-frequency cepstral coefficients of `[..., mel bins]`, scaled as HTK's are. Most uses keep the first 13. */
export const mfccsFromLogMelSpectrograms: <D extends RealDType = "float32">(
  logMelSpectrograms: Input<D>,
) => Tensor<D> = define("signal.mfccsFromLogMelSpectrograms", (logMels) => {
  const x = tensorOf(logMels);
  checkRank(x, "the spectrograms", 1, Infinity);
  return cosineTransform(x, 2, false).mul(integersOf(x.dim(-1)).cast(x.dtype).mul(2).rsqrt());
});
