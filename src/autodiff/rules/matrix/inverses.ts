/** Inverses, determinants and square roots. */
import { raw } from "../../../ops/raw.ts";
import type { Tensor } from "../../../tensor/tensor.ts";
import type { Rules } from "../../rule.ts";
import { conj, isComplex, reshapeLike } from "../steps.ts";
import { asColumn, hMul, identityLike, imaginaryPart, mul, mulH, realPart, sizeOf } from "./steps.ts";

const { AddV2, Einsum, MatrixInverse, MatrixSolve, Mul, Neg, Pack, Reshape } = raw;

/** The gradient of `a`, given that of the logarithm of its determinant. */
function throughLogDeterminant(a: Tensor, g: Tensor): Tensor {
  return Mul(asColumn(asColumn(g)), MatrixInverse(a, { adjoint: true }));
}

/** Solves Sᴴ X + X Sᴴ = G, as one linear system in the n² elements of X. */
function solveSylvester(s: Tensor, g: Tensor): Tensor {
  const factors = [conj(s), identityLike(s)];
  const system = AddV2(
    Einsum(factors, { equation: "...ki,...jl->...ijkl" }),
    Einsum(factors, { equation: "...jl,...ik->...ijkl" }),
  );
  const n = sizeOf(s, -1);
  const count = typeof n === "number" ? n * n : Mul(n, n);
  const batchOf = (columns: number | Tensor) => Pack([-1, count, columns], { T: "int32" });
  return reshapeLike(MatrixSolve(Reshape(system, batchOf(count)), Reshape(g, batchOf(1))), s);
}

export const inverses = (): Rules => ({
  MatrixInverse: ({ outputs: [y], grads: [g], attrs }) => [
    Neg(attrs.adjoint ? mul(mulH(y, g), y) : mulH(hMul(y, g), y)),
  ],
  MatrixDeterminant: ({ inputs: [a], outputs: [y], grads: [g] }) => [
    throughLogDeterminant(a, Mul(g, conj(y))),
  ],
  // The sign of a complex determinant is its phase, which varies smoothly.
  LogMatrixDeterminant: ({ inputs: [a], outputs: [sign], grads: [gSign, g] }) => [
    throughLogDeterminant(a, isComplex(a) ? AddV2(realPart(g), imaginaryPart(Mul(gSign, conj(sign)))) : g),
  ],
  MatrixSquareRoot: ({ outputs: [root], grads: [g] }) => [solveSylvester(root, g)],
});
