/** Fourier transforms, over the last one or two axes. */
import { type Int, larger, minus, over, plus, times } from "../../graph/sizes.ts";
import { raw } from "../../ops/raw.ts";
import { Operand } from "../../tensor/operand.ts";
import { tidy } from "../../tensor/scope.ts";
import { define, defineDirect, refuse } from "../define.ts";
import { intsOf } from "../ints.ts";
import { axesOf, checkRank, integersOf, isComplex, knownRank, realDType, tensorOf } from "../operands.ts";
import type { ComplexDType, DType, Input, RealOf, Size, Sizes, Tensor } from "../types.ts";
import { withLengths } from "./lengths.ts";

export type RealDType = "float32" | "float64";
export type ComplexOf<D extends DType> = D extends "float64" ? "complex128" : "complex64";

export function complexDType(dtype: DType): ComplexDType {
  if (dtype !== "float32" && dtype !== "float64")
    refuse(`the input must be float32 or float64, not ${dtype}`);
  return dtype === "float32" ? "complex64" : "complex128";
}

/** Plain numbers are real parts. */
export function spectrumOf(value: unknown): Tensor {
  const x = tensorOf(value);
  if (isComplex(x.dtype)) return x;
  return value instanceof Operand
    ? refuse(`the input must be complex, not ${x.dtype}`)
    : x.cast(complexDType(x.dtype));
}

type Transform = <D extends ComplexDType = "complex64">(input: Input<D>) => Tensor<D>;

const transform = (name: string, op: typeof raw.FFT): Transform =>
  defineDirect(name, [], (input) =>
    input instanceof Operand ? op(input) : tidy(() => op(spectrumOf(input))),
  );

/** The discrete Fourier transform along the last axis. */
export const fft: Transform = transform("signal.fft", raw.FFT);
/** Undoes `fft`. */
export const ifft: Transform = transform("signal.ifft", raw.IFFT);
/** The discrete Fourier transform over the last two axes. */
export const fft2d: Transform = transform("signal.fft2d", raw.FFT2D);
/** Undoes `fft2d`. */
export const ifft2d: Transform = transform("signal.ifft2d", raw.IFFT2D);

/** Options of the transforms of real signals. */
export interface FftLengthOptions {
  /** The signal's length along each transformed axis. The input is cut or padded with zeros to suit. */
  fftLength?: Size | Sizes | null;
}

type Forward = <D extends RealDType = "float32">(
  input: Input<D>,
  options?: FftLengthOptions,
) => Tensor<ComplexOf<D>>;
type Inverse = <D extends ComplexDType = "complex64">(
  input: Input<D>,
  options?: FftLengthOptions,
) => Tensor<RealOf<D>>;

const lastSizes = (x: Tensor, count: number): Int[] => axesOf(count).map((i) => x.dim(i - count));

const forward = (name: string, rank: number, op: typeof raw.RFFT): Forward =>
  define<Forward>(name, ["fftLength"], (input, { fftLength } = {}) => {
    const x = tensorOf(input);
    checkRank(x, "the input", rank, Infinity);
    const attrs = { Tcomplex: complexDType(x.dtype) };
    if (fftLength == null) return op(x, lastSizes(x, rank), attrs);
    const lengths = intsOf(fftLength, "fftLength", rank, 0);
    return op(withLengths(x, lengths), lengths, attrs);
  });

const inverse = (name: string, rank: number, op: typeof raw.IRFFT): Inverse =>
  define<Inverse>(name, ["fftLength"], (input, { fftLength } = {}) => {
    const x = spectrumOf(input);
    checkRank(x, "the input", rank, Infinity);
    const attrs = { Treal: realDType(x.dtype) };
    if (fftLength == null)
      return op(x, lastSizes(x, rank).with(-1, larger(times(minus(x.dim(-1), 1), 2), 0)), attrs);
    const lengths = intsOf(fftLength, "fftLength", rank, 0);
    return op(withLengths(x, lengths.with(-1, plus(over(lengths.at(-1)!, 2), 1))), lengths, attrs);
  });

/** The transform of a real signal: its `length / 2 + 1` frequencies that are not mirror images. */
export const rfft: Forward = forward("signal.rfft", 1, raw.RFFT);
/** `rfft` along the last axis, and `fft` along the one before. */
export const rfft2d: Forward = forward("signal.rfft2d", 2, raw.RFFT2D);
/** Undoes `rfft`. A signal of odd length needs its `fftLength`. */
export const irfft: Inverse = inverse("signal.irfft", 1, raw.IRFFT);
/** Undoes `rfft2d`. A signal of odd width needs its `fftLength`. */
export const irfft2d: Inverse = inverse("signal.irfft2d", 2, raw.IRFFT2D);

type Shift = <D extends DType = "float32">(
  x: Input<D>,
  options?: { axes?: Size | Sizes | null },
) => Tensor<D>;

const shift = (name: string, sign: number): Shift =>
  define<Shift>(name, ["axes"], (input, { axes } = {}) => {
    const x = tensorOf(input);
    const along = integersOf(axes ?? axesOf(knownRank(x))).flatten();
    const sizes = raw.GatherV2(
      raw.Shape(x),
      raw.SelectV2(along.less(0), along.add(raw.Rank(x).cast(along.dtype)), along),
      0,
    );
    return x.rank === 0 ? x : raw.Roll(x, sizes.floorDiv(2).mul(sign), along);
  });

/** Moves the zero frequency to the middle of some axes: by default all. */
export const fftshift: Shift = shift("signal.fftshift", 1);
/** Undoes `fftshift`. */
export const ifftshift: Shift = shift("signal.ifftshift", -1);
