/** Tridiagonal matrices, kept as their upper, main and lower diagonals, each aligned with the rows. */
import { raw } from "../../../ops/raw.ts";
import type { Tensor } from "../../../tensor/tensor.ts";
import type { Rules } from "../../rule.ts";
import { conj } from "../steps.ts";
import { adjoint, asRow, splitColumns } from "./steps.ts";

const { ConcatV2, Mul, Neg, Split, Sum, TridiagonalMatMul, TridiagonalSolve, ZerosLike } = raw;

function shiftLeft(a: Tensor): Tensor {
  const [first, rest] = splitColumns(a, 1);
  return ConcatV2([rest, ZerosLike(first)], -1);
}

function shiftRight(a: Tensor): Tensor {
  const [rest, last] = splitColumns(a, -1);
  return ConcatV2([ZerosLike(last), rest], -1);
}

function adjointDiagonals(upper: Tensor, main: Tensor, lower: Tensor): [Tensor, Tensor, Tensor] {
  return [shiftLeft(conj(lower)), conj(main), shiftRight(conj(upper))];
}

/** The three diagonals of G Xᴴ. */
function outerDiagonals(g: Tensor, x: Tensor): Tensor[] {
  const [gt, xh] = [conj(adjoint(g)), adjoint(x)];
  return [shiftLeft(xh), xh, shiftRight(xh)].map((shifted) => asRow(Sum(Mul(gt, shifted), -2)));
}

export const tridiagonal = (): Rules => ({
  TridiagonalMatMul: ({ inputs: [upper, main, lower, x], grads: [g] }) => [
    ...outerDiagonals(g, x),
    () => TridiagonalMatMul(...adjointDiagonals(upper, main, lower), g),
  ],
  TridiagonalSolve: ({ inputs: [diagonals], outputs: [x], grads: [g], attrs }) => {
    const [upper, main, lower] = [...Split(-2, diagonals, { num_split: 3 })] as [Tensor, Tensor, Tensor];
    const gb = TridiagonalSolve(ConcatV2(adjointDiagonals(upper, main, lower), -2), g, attrs);
    return [() => Neg(ConcatV2(outerDiagonals(gb, x), -2)), gb];
  },
});
