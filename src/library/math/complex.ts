import { raw } from "../../ops/raw.ts";
import { Operand } from "../../tensor/operand.ts";
import { tidy } from "../../tensor/scope.ts";
import type { RaggedTensor } from "../composite/ragged_tensor.ts";
import type { SparseTensor } from "../composite/sparse_tensor.ts";
import { isComplex, realDType, tensorOf } from "../operands.ts";
import type { Data, DType, Input, Like, NumericDType, RealLike, RealOf, Tensor } from "../types.ts";
import { zeroKeeping } from "./elementwise.ts";

type Part = (<D extends DType>(x: RaggedTensor<D>) => RaggedTensor<RealOf<D>>) &
  (<D extends DType>(x: SparseTensor<D>) => SparseTensor<RealOf<D>>) &
  (<X extends Data<NumericDType> | Input>(x: X) => RealLike<X>);

/** A function that is `op` on complex numbers, and `ofReals` on the rest. */
function part(
  name: string,
  op: (x: Operand, attrs: object) => Tensor,
  ofReals: (x: Operand) => Tensor,
): Part {
  const apply = (x: Operand) => (isComplex(x.dtype) ? op(x, { Tout: realDType(x.dtype) }) : ofReals(x));
  return zeroKeeping(name, (x) => (x instanceof Operand ? apply(x) : tidy(() => apply(tensorOf(x)))));
}

/** The absolute value, which is real for a complex tensor. */
export const abs: Part = part("math.abs", raw.ComplexAbs, (x) =>
  x.dtype.startsWith("uint") ? raw.Identity(x) : raw.Abs(x),
);
/** The real part. */
export const real: Part = part("math.real", raw.Real, raw.Identity);
/** The imaginary part. */
export const imag: Part = part("math.imag", raw.Imag, raw.ZerosLike);
/** The angle from the positive real axis, in radians. */
export const angle: Part = part("math.angle", raw.Angle, (x) =>
  tidy(() => raw.SelectV2(raw.Less(x, 0), Math.PI, raw.ZerosLike(x))),
);
/** The complex conjugate. */
export const conj: <X extends Data<NumericDType> | Input>(x: X) => Like<X> = part(
  "math.conj",
  (x) => raw.Conj(x),
  raw.Identity,
) as never;
