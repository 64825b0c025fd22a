import { castTo } from "../../ops/cast.ts";
import { raw } from "../../ops/raw.ts";
import { Composite } from "../../tensor/composite.ts";
import { checkDType } from "../../tensor/create.ts";
import type { RaggedTensor } from "../composite/ragged_tensor.ts";
import type { SparseTensor } from "../composite/sparse_tensor.ts";
import { define, defineDirect, refuse } from "../define.ts";
import { integerRange } from "../integer_range.ts";
import { imag, real } from "../math/complex.ts";
import { onValues } from "../math/elementwise.ts";
import { isComplex, isFloat, isInteger, realDType, tensorOf, tensorsOf } from "../operands.ts";
import type { ComplexDType, Data, DType, FloatDType, Like, NumericDType, Tensor } from "../types.ts";

interface Cast {
  <To extends DType>(x: RaggedTensor, dtype: To): RaggedTensor<To>;
  <To extends DType>(x: SparseTensor, dtype: To): SparseTensor<To>;
  <To extends DType>(x: Data, dtype: To): Tensor<To>;
}

/** Converts each element. A float loses its fraction to an integer, and a complex number its imaginary part to a real. */
export const cast: Cast = defineDirect<Cast>("cast", [], (x: unknown, DstT) =>
  x instanceof Composite ? onValues(x, (values) => raw.Cast(values, { DstT })) : raw.Cast(x, { DstT }),
);

/** Reads the same bytes as another dtype. A narrower one adds a last axis, and a wider one takes it. */
export const bitcast: <To extends DType>(input: Data, type: To) => Tensor<To> = defineDirect<typeof bitcast>(
  "bitcast",
  [],
  (x, type) => raw.Bitcast(x, { type }),
);

/** Complex numbers from their parts, which broadcast. */
export const complex: <X extends Data<FloatDType>, Y extends Data<FloatDType>>(
  real: X,
  imag: Y,
) => Tensor<
  Like<X, Y> extends Tensor<"float64">
    ? "complex128"
    : Like<X, Y> extends Tensor<"float32">
      ? "complex64"
      : ComplexDType
> = define<typeof complex>("complex", (real, imag) => {
  const [re, im] = tensorsOf([real, imag]);
  return raw.Complex(re, im, { Tout: re.dtype === "float64" ? "complex128" : "complex64" });
});

/** Each float's bits of precision, and the power of two that its values stay under. */
const FLOATS: Partial<Record<DType, readonly [number, number]>> = {
  float16: [11, 16],
  bfloat16: [8, 128],
  float32: [24, 128],
  float64: [53, 1024],
};

function rangeOf(dtype: DType): [bigint, bigint] {
  const [digits, exponent] = FLOATS[dtype] ?? [];
  if (digits !== undefined) {
    const most = ((1n << BigInt(digits)) - 1n) << BigInt(exponent! - digits);
    return [-most, most];
  }
  if (!isInteger(dtype)) refuse(`${dtype} has no range to keep to`);
  return integerRange(dtype);
}

/** The nearest value toward zero that `dtype` holds exactly. */
function within(bound: bigint, dtype: DType): number | bigint {
  const [digits] = FLOATS[dtype] ?? [];
  if (digits === undefined) return bound;
  const spare = 1n << BigInt(Math.max(0, (bound < 0n ? -bound : bound).toString(2).length - digits));
  return Number((bound / spare) * spare);
}

function saturated(x: Tensor, dtype: DType): Tensor {
  if (x.dtype === "bool") return castTo(x, dtype);
  const [[low, high], [least, most]] = [rangeOf(x.dtype), rangeOf(dtype)];
  if (low >= least && high <= most && !isFloat(x.dtype)) return castTo(x, dtype);
  const clamp = (bound: bigint) => (bound < low ? low : bound > high ? high : bound);
  const from = within(clamp(least), x.dtype);
  const to = within(clamp(most), x.dtype);
  return castTo(raw.Maximum(raw.Minimum(x, to), from), dtype);
}

/** As `cast`, but a value beyond the dtype's range becomes the nearest within it. */
export const saturateCast: <To extends NumericDType>(value: Data, dtype: To) => Tensor<To> = define<
  typeof saturateCast
>("saturateCast", (value, to) => {
  const [x, dtype] = [tensorOf(value), checkDType(to)];
  const part = (of: Tensor) => saturated(of, realDType(dtype));
  return isComplex(dtype) && isComplex(x.dtype)
    ? complex(part(real(x)), part(imag(x)))
    : castTo(part(real(x)), dtype);
});
