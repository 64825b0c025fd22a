/** Matrix algebra on the last two axes. In the names, H marks the factor whose adjoint is taken. */
import { raw } from "../../../ops/raw.ts";
import { partialShapeOf, type Tensor } from "../../../tensor/tensor.ts";
import { isComplex } from "../steps.ts";

const { AddV2, BatchMatMulV2, Conj, Einsum, ExpandDims, MatrixBandPart, MatrixDiag, MatrixDiagPart } = raw;
const { MatrixSetDiag, Mul, OnesLike, Pack, Shape, StridedSlice, Sub } = raw;

export const mul = (a: Tensor, b: Tensor): Tensor => BatchMatMulV2(a, b);
export const hMul = (a: Tensor, b: Tensor): Tensor => BatchMatMulV2(a, b, { adj_x: true });
export const mulH = (a: Tensor, b: Tensor): Tensor => BatchMatMulV2(a, b, { adj_y: true });

/** Einsum swaps the axes without knowing the rank. */
export function adjoint(a: Tensor): Tensor {
  return Einsum([isComplex(a) ? Conj(a) : a], { equation: "...ij->...ji" });
}

export const plusAdjoint = (a: Tensor): Tensor => AddV2(a, adjoint(a));

/** The real part, in the dtype of `x`. */
export const realPart = (x: Tensor): Tensor => (isComplex(x) ? Mul(AddV2(x, Conj(x)), 0.5) : x);

/** What is left of `x` without its real part. */
export const imaginaryPart = (x: Tensor): Tensor => Sub(x, realPart(x));

/** A vector as a row, which scales the columns of a matrix that it multiplies. */
export const asRow = (v: Tensor): Tensor => ExpandDims(v, -2);
export const asColumn = (v: Tensor): Tensor => ExpandDims(v, -1);

export const identityLike = (a: Tensor): Tensor => MatrixDiag(OnesLike(MatrixDiagPart(a)));

/** The lower triangle with half of the diagonal: `plusAdjoint` of it gives a Hermitian `a` back. */
export function lowerHalf(a: Tensor): Tensor {
  return MatrixSetDiag(MatrixBandPart(a, -1, 0), Mul(MatrixDiagPart(a), 0.5));
}

/** The size of an axis counted from the end: a number, or else an int32 scalar. */
export function sizeOf(a: Tensor, axis: -1 | -2): number | Tensor {
  const size = partialShapeOf(a)?.at(axis) ?? -1;
  return size >= 0 ? size : StridedSlice(Shape(a), [axis], [0], [1], { shrink_axis_mask: 1 });
}

/** The first `count` columns, and the rest. */
export function splitColumns(a: Tensor, count: number | Tensor): [Tensor, Tensor] {
  const at = typeof count === "number" ? [0, count] : Pack([count, count]);
  return [
    StridedSlice(a, at, at, [1, 1], { ellipsis_mask: 1, begin_mask: 2 }),
    StridedSlice(a, at, at, [1, 1], { ellipsis_mask: 1, end_mask: 2 }),
  ];
}
