import { int32, larger } from "../../graph/sizes.ts";
import { castTo } from "../../ops/cast.ts";
import { raw } from "../../ops/raw.ts";
import { withShape } from "../composite/sparse_tensor.ts";
import { define, defineDirect, refuse } from "../define.ts";
import { checkRank, realDType, tensorOf, tensorsOf } from "../operands.ts";
import type { Arg, Data, DType, DTypeOf, FloatDType, InexactDType, Like, Tensor } from "../types.ts";
import { svd } from "./factors.ts";
import { matmul } from "./products.ts";

type Solver<Options> = <X extends Data<InexactDType>, Y extends Arg<InexactDType, DTypeOf<X>>>(
  matrix: X,
  rhs: Y,
  options?: Options,
) => Like<X, Y>;

/** The inverse, or with `adjoint` that of the adjoint. */
export const inv: <X extends Data<InexactDType>>(input: X, options?: { adjoint?: boolean }) => Like<X> =
  defineDirect<typeof inv>("linalg.inv", ["adjoint"], (x, options = {}) => raw.MatrixInverse(x, options));

/** The `x` with `matrix @ x` equal to `rhs`. */
export const solve: Solver<{ adjoint?: boolean }> = defineDirect<typeof solve>(
  "linalg.solve",
  ["adjoint"],
  (matrix, rhs, options = {}) => raw.MatrixSolve(matrix, rhs, options),
);

/** As `solve`, for a matrix of which only the lower triangle is read, or with `lower: false` the upper. */
export const triangularSolve: Solver<{ lower?: boolean; adjoint?: boolean }> = defineDirect<
  typeof triangularSolve
>("linalg.triangularSolve", ["lower", "adjoint"], (matrix, rhs, options = {}) =>
  raw.MatrixTriangularSolve(matrix, rhs, options),
);

/** As `solve`, given the matrix's `cholesky`. */
export const choleskySolve: Solver<never> = define<typeof choleskySolve>(
  "linalg.choleskySolve",
  (chol, rhs) => triangularSolve(chol, raw.MatrixTriangularSolve(chol, rhs), { adjoint: true }),
);

/**
 * The least-squares solution, and of several the smallest. `fast: false` copes with a matrix that lacks full
 * rank, but has no gradient and ignores `l2Regularizer`.
 */
export const lstsq: Solver<{ l2Regularizer?: Data<FloatDType>; fast?: boolean }> = define<typeof lstsq>(
  "linalg.lstsq",
  ["l2Regularizer", "fast"],
  (matrix, rhs, { l2Regularizer = 0, fast } = {}) => {
    const [a, b] = withOneBatchShape(...tensorsOf([matrix, rhs]));
    // The kernel would leave its result unwritten.
    if (a.size === 0) return matmul(a, b, { adjointA: true });
    return raw.MatrixSolveLs(a, b, castTo(tensorOf(l2Regularizer, "float64"), "float64"), { fast });
  },
);

/** Broadcasts the axes before the matrices, unless they are known to be the same. */
function withOneBatchShape(a: Tensor, b: Tensor): [Tensor, Tensor] {
  if (a.rank === null || b.rank === null || a.rank < 2 || b.rank < 2) return [a, b];
  const [ofA, ofB] = [a.shape.slice(0, -2), b.shape.slice(0, -2)];
  if (ofA.join() === ofB.join() && !ofA.includes(-1)) return [a, b];
  const batch = raw.BroadcastArgs(raw.Shape(a).slice(":-2"), raw.Shape(b).slice(":-2"));
  const unknown = new Array<number>(Math.max(ofA.length, ofB.length)).fill(-1);
  const spread = (x: Tensor) =>
    withShape(raw.BroadcastTo(x, batch.concat(raw.Shape(x).slice("-2:"))), [
      ...unknown,
      ...x.shape.slice(-2),
    ]);
  return [spread(a), spread(b)];
}

const EPSILON: Partial<Record<DType, number>> = {
  float16: 2 ** -10,
  bfloat16: 2 ** -7,
  float32: 2 ** -23,
  float64: 2 ** -52,
};

/** The matrices, and the share of the greatest singular value that rounding alone could give another. */
function withNoise(a: unknown): [Tensor, Tensor] {
  const x = tensorOf(a);
  checkRank(x, "the input", 2, Infinity);
  const dtype = realDType(x.dtype);
  const epsilon = EPSILON[dtype] ?? refuse(`the input is ${x.dtype}. Cast it to a float first`);
  return [x, raw.Mul(raw.Cast(larger(x.dim(-1), x.dim(-2)), { DstT: dtype }), epsilon)];
}

/** How many singular values are above `tol`: by default, above what rounding could give. The input is always checked. */
export const matrixRank: (
  a: Data<InexactDType>,
  options?: { tol?: Data<FloatDType> | null; validateArgs?: boolean },
) => Tensor<"int32"> = define<typeof matrixRank>(
  "linalg.matrixRank",
  ["tol", "validateArgs"],
  (a, { tol } = {}) => {
    const [x, noise] = withNoise(a);
    const s = svd(x, { computeUv: false });
    return raw.Sum(int32(raw.Greater(s, tol ?? raw.Mul(raw.Max(s, -1, { keep_dims: true }), noise))), -1);
  },
);

/** The pseudo-inverse. Singular values up to `rcond` times the greatest count as zero. The input is always checked. */
export const pinv: <X extends Data<InexactDType>>(
  a: X,
  options?: { rcond?: Data<FloatDType> | null; validateArgs?: boolean },
) => Like<X> = define<typeof pinv>("linalg.pinv", ["rcond", "validateArgs"], (a, { rcond } = {}) => {
  const [x, noise] = withNoise(a);
  const [s, u, v] = svd(x);
  const cutoff = raw.ExpandDims(raw.Mul(raw.Max(s, -1), rcond ?? raw.Mul(noise, 10)), -1);
  const inverted = castTo(raw.Reciprocal(raw.SelectV2(raw.Greater(s, cutoff), s, Infinity)), x.dtype);
  return matmul(raw.Mul(v, raw.ExpandDims(inverted, -2)), u, { adjointB: true });
});
