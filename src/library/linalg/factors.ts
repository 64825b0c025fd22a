import { raw } from "../../ops/raw.ts";
import type { Outputs } from "../../ops/types.ts";
import { define, defineDirect, oneOp } from "../define.ts";
import { real } from "../math/complex.ts";
import { realDType, tensorOf } from "../operands.ts";
import type {
  ComplexDType,
  Data,
  IndexDType,
  InexactDType,
  Like,
  RealLike,
  Results,
  Tensor,
  Unary,
} from "../types.ts";
import { diagPart } from "./diagonals.ts";

type Matrices = Data<InexactDType>;
type Complexified<X> = Tensor<
  Like<X> extends Tensor<"float64" | "complex128">
    ? "complex128"
    : Like<X> extends Tensor<"float32" | "complex64">
      ? "complex64"
      : ComplexDType
>;

/** The lower triangular `L` with `L @ adjoint(L)` equal to the matrix, which must be positive definite. */
export const cholesky: Unary<InexactDType> = oneOp("linalg.cholesky", raw.Cholesky);

/** Both triangles in one matrix, the lower with ones understood on its diagonal, and the order of the rows. */
export const lu: <X extends Matrices, I extends IndexDType = "int32">(
  input: X,
  options?: { outputIdxType?: I },
) => Outputs<[Like<X>, Tensor<I>], { lu: Like<X>; p: Tensor<I> }> = defineDirect<typeof lu>(
  "linalg.lu",
  ["outputIdxType"],
  (x, { outputIdxType } = {}) => raw.Lu(x, { output_idx_type: outputIdxType }),
);

/** An orthonormal `q` and an upper triangular `r`, whose product is the matrix. `fullMatrices` makes `q` square. */
export const qr: <X extends Matrices>(
  input: X,
  options?: { fullMatrices?: boolean },
) => Outputs<[Like<X>, Like<X>], { q: Like<X>; r: Like<X> }> = defineDirect<typeof qr>(
  "linalg.qr",
  ["fullMatrices"],
  (x, { fullMatrices } = {}) => raw.Qr(x, { full_matrices: fullMatrices }),
);

/** The eigenvalues, and the eigenvectors as columns. Both are complex. */
export const eig: <X extends Matrices>(tensor: X) => Results<[Complexified<X>, Complexified<X>]> = define<
  typeof eig
>("linalg.eig", (tensor) => {
  const x = tensorOf(tensor);
  return [...raw.Eig(x, { Tout: realDType(x.dtype) === "float64" ? "complex128" : "complex64" })];
});

/** The eigenvalues of a self-adjoint matrix, rising, and its eigenvectors as columns. Only the lower triangle is read. */
export const eigh: <X extends Matrices>(tensor: X) => Results<[Like<X>, Like<X>]> = oneOp(
  "linalg.eigh",
  raw.SelfAdjointEigV2,
);

/** The eigenvalues of `eigh` alone. */
export const eigvalsh: Unary<InexactDType> = define<typeof eigvalsh>(
  "linalg.eigvalsh",
  (x) => raw.SelfAdjointEigV2(x, { compute_v: false })[0],
);

interface Svd {
  /** The singular values alone. */
  <X extends Matrices>(tensor: X, options: { fullMatrices?: boolean; computeUv: false }): RealLike<X>;
  /** `[s, u, v]`. `fullMatrices` makes `u` and `v` square. */
  <X extends Matrices>(
    tensor: X,
    options?: { fullMatrices?: boolean; computeUv?: true },
  ): Results<[RealLike<X>, Like<X>, Like<X>]>;
}

/** The singular values `s`, falling, and `u` and `v` with `u @ diag(s) @ adjoint(v)` equal to the matrix. */
export const svd: Svd = define<typeof svd>(
  "linalg.svd",
  ["fullMatrices", "computeUv"],
  (x, { fullMatrices, computeUv = true } = {}) => {
    const [s, u, v] = raw.Svd(x, { full_matrices: fullMatrices, compute_uv: computeUv });
    return computeUv ? [real(s), u, v] : real(s);
  },
);

/** The determinant. */
export const det: Unary<InexactDType> = oneOp("linalg.det", raw.MatrixDeterminant);
/** The determinant's sign, and the logarithm of its magnitude. */
export const slogdet: <X extends Matrices>(input: X) => Results<[Like<X>, Like<X>]> = oneOp(
  "linalg.slogdet",
  raw.LogMatrixDeterminant,
);
/** The logarithm of the determinant of a positive definite matrix. */
export const logdet: <X extends Matrices>(matrix: X) => RealLike<X> = define<typeof logdet>(
  "linalg.logdet",
  (matrix) => raw.Mul(raw.Sum(raw.Log(real(diagPart(raw.Cholesky(matrix)))), -1), 2),
);
