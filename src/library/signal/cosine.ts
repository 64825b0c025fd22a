/** Discrete cosine transforms, scaled as SciPy's `fftpack` scales them. */
import { minus, times } from "../../graph/sizes.ts";
import { raw } from "../../ops/raw.ts";
import { define, refuse } from "../define.ts";
import { intOf, isKnownTo } from "../ints.ts";
import { alongLastAxis } from "../last_axis.ts";
import { checkRank, integersOf, oneOf, tensorOf } from "../operands.ts";
import type { Input, Size, Tensor } from "../types.ts";
import { complexDType, type RealDType } from "./fourier.ts";
import { positions, withLengths } from "./lengths.ts";

type DctType = 1 | 2 | 3 | 4;

/** Options of `dct` and `idct`. */
export interface DctOptions {
  /** By default 2. */
  type?: DctType;
  /** The length of the transform. The input is cut or padded with zeros to suit. */
  n?: Size | null;
  /** By default the last. */
  axis?: number;
  /** "ortho" makes the transform orthonormal, so that `idct` undoes `dct` exactly. */
  norm?: "ortho" | null;
}

/** Every type is `y[k] = 2 * sum(x[j] * cos(pi * (j + a) * (k + b) / period))`. These are `a` and `b`. */
const OFFSETS = { 1: [0, 0], 2: [0.5, 0], 3: [0, 0.5], 4: [0.5, 0.5] } as const;

export function cosineTransform(x: Tensor, type: DctType, isOrthonormal: boolean): Tensor {
  const complex = complexDType(x.dtype);
  const length = x.dim(-1);
  if (isKnownTo(length, (known) => known < (type === 1 ? 2 : 1)))
    refuse(`a transform of type ${type} needs more than ${length} values`);
  const [a, b] = OFFSETS[type];
  const period = type === 1 ? minus(length, 1) : length;
  const [at, span] = [positions(length), integersOf(period).cast("float64")];
  const phasors = (weights: Tensor, steps: Tensor) => {
    const angle = steps.mul(-Math.PI).div(span);
    return raw
      .Complex(angle.cos().mul(weights), angle.sin().mul(weights), { Tout: "complex128" })
      .cast(complex);
  };
  // A sample or a frequency on an axis of symmetry has no mirror image, so it counts for less.
  const onAxis = (weight: number) => raw.SelectV2(at.mod(span).equal(0), tensorOf(weight, "float64"), 1);
  const before = onAxis(a > 0 ? 1 : isOrthonormal ? Math.SQRT1_2 : 0.5);
  const after = isOrthonormal ? onAxis(b > 0 ? 1 : Math.SQRT1_2).mul(span.div(2).rsqrt()) : onAxis(1).mul(2);
  const spectrum = raw.FFT(withLengths(x.cast(complex).mul(phasors(before, at.mul(b))), [times(period, 2)]));
  return raw.Real(withLengths(spectrum, [length]).mul(phasors(after, at.add(b).mul(a))), { Tout: x.dtype });
}

type Dct = <D extends RealDType = "float32">(input: Input<D>, options?: DctOptions) => Tensor<D>;

const transform = (name: string, types: readonly DctType[]): Dct =>
  define<Dct>(name, ["type", "n", "axis", "norm"], (input, { type = 2, n, axis = -1, norm = null } = {}) => {
    const own = types[oneOf("type", type, [1, 2, 3, 4]) - 1]!;
    if (oneOf("norm", norm, [null, "ortho"]) && type === 1) refuse('type 1 has no norm "ortho"');
    const x = tensorOf(input);
    checkRank(x, "the input", 1, Infinity);
    return alongLastAxis(x, axis, (rows) =>
      cosineTransform(n == null ? rows : withLengths(rows, [intOf(n, "n", 1)]), own, norm === "ortho"),
    );
  });

/** The discrete cosine transform of type 1, 2, 3 or 4. */
export const dct: Dct = transform("signal.dct", [1, 2, 3, 4]);
/** Undoes the `dct` of a type. Without `norm`, the result is about twice the length too large. */
export const idct: Dct = transform("signal.idct", [1, 3, 2, 4]);
