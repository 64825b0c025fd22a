/** Factorizations with a triangular factor. */
import { TensorFlowError } from "../../../../ffi/error.ts";
import { raw } from "../../../ops/raw.ts";
import type { Tensor } from "../../../tensor/tensor.ts";
import type { Rules } from "../../rule.ts";
import {
  adjoint,
  hMul,
  identityLike,
  lowerHalf,
  mul,
  mulH,
  plusAdjoint,
  sizeOf,
  splitColumns,
} from "./steps.ts";

const { AddV2, ConcatV2, MatrixTriangularSolve, Mul, Sub } = raw;

/** The gradient of Q R where R is square. */
function throughSquareR([q, gq]: [Tensor, Tensor], [r, gr]: [Tensor, Tensor]): Tensor {
  const hermitian = plusAdjoint(lowerHalf(Sub(mulH(r, gr), hMul(gq, q))));
  return adjoint(MatrixTriangularSolve(r, adjoint(AddV2(gq, mul(q, hermitian))), { lower: false }));
}

export const factors = (): Rules => ({
  Cholesky: ({ outputs: [l], grads: [g] }) => {
    const inverse = MatrixTriangularSolve(l, identityLike(l));
    return [Mul(plusAdjoint(mul(hMul(inverse, lowerHalf(hMul(l, g))), inverse)), 0.5)];
  },
  Qr: ({ inputs: [a], outputs: [q, r], grads: [gq, gr], attrs }) => {
    const [rows, columns] = [sizeOf(a, -2), sizeOf(a, -1)];
    if (typeof rows === "number" && typeof columns === "number" && rows >= columns) {
      if (attrs.full_matrices && rows > columns) {
        throw new TensorFlowError(
          "UNIMPLEMENTED",
          `Cannot differentiate Qr of a ${rows} by ${columns} matrix with full_matrices: the extra columns of q are arbitrary. Set full_matrices to false`,
          { op: "Qr" },
        );
      }
      return [throughSquareR([q, gq], [r, gr])];
    }
    // The leading square decides Q. The columns after it, of which there may be none, are only rotated.
    const size = sizeOf(r, -2);
    const [[, rest], [square], [gSquare, gRest]] = [
      splitColumns(a, size),
      splitColumns(r, size),
      splitColumns(gr, size),
    ];
    const leading = throughSquareR([q, AddV2(gq, mulH(rest, gRest))], [square, gSquare]);
    return [ConcatV2([leading, mul(q, gRest)], -1)];
  },
});
