/** Solutions of A X = B. The gradient of B solves the adjoint system, and that of A follows from it. */
import { raw } from "../../../ops/raw.ts";
import type { Tensor } from "../../../tensor/tensor.ts";
import type { Rule, Rules } from "../../rule.ts";
import { sumTo } from "../steps.ts";
import { adjoint, hMul, identityLike, mul, mulH, sizeOf } from "./steps.ts";

const { AddV2, BandedTriangularSolve, Cast, GreaterEqual, MatrixBandPart, MatrixDiagPartV3, MatrixSolve } =
  raw;
const { MatrixSolveLs, MatrixTriangularSolve, Mul, Neg, Pack, SelectV2, Sub } = raw;
const { ConcatV2, Reshape, Shape, StridedSlice, ZerosLike } = raw;

const AMPLE_DAMPING = 1e15;

/** `stored` takes from a full matrix the part that the op reads, in the form that `a` has. */
function solver(
  solve: typeof MatrixSolve,
  stored: (full: Tensor, a: Tensor, lower: boolean) => Tensor,
): Rule {
  return ({ inputs: [a, b], outputs: [x], grads: [g], attrs: { adjoint, lower } }) => {
    const gb = solve(a, g, lower === undefined ? { adjoint: !adjoint } : { adjoint: !adjoint, lower });
    return [
      () => sumTo(stored(Neg(adjoint ? mulH(x, gb) : mulH(gb, x)), a, Boolean(lower)), a),
      () => sumTo(gb, b),
    ];
  };
}

function bands(full: Tensor, a: Tensor, lower: boolean): Tensor {
  const count = sizeOf(a, -2);
  const reach = Sub(count, 1, { T: "int32" });
  const range = Pack(lower ? [Neg(reach), 0] : [0, reach], { T: "int32" });
  // A single band comes without its axis.
  const parts = MatrixDiagPartV3(full, range, 0, { align: "LEFT_RIGHT" });
  return Reshape(parts, ConcatV2([batchShape(full), Pack([count, sizeOf(a, -1)], { T: "int32" })], 0));
}

const batchShape = (a: Tensor): Tensor => StridedSlice(Shape(a), [0], [-2], [1]);

const damped = (gram: Tensor, damping: Tensor): Tensor =>
  AddV2(gram, Mul(identityLike(gram), Cast(damping, { DstT: gram.dtype })));

/** Uses the smaller of AᴴA and AAᴴ, as the kernel does: the larger is singular without damping. */
const leastSquares: Rule = ({ inputs: [a, b, damping], outputs: [x], grads: [g], attrs: { fast } }) => {
  // The kernel ignores the regularizer unless it is `fast`.
  const used = fast ? damping : ZerosLike(damping);
  const gb = MatrixSolveLs(adjoint(a), g, damping, { fast });
  const tall = (by: Tensor) => mulH(Sub(b, mul(a, x)), MatrixSolve(damped(hMul(a, a), by), g));
  const wide = (by: Tensor) => mulH(MatrixSolve(damped(mulH(a, a), by), b), Sub(g, hMul(a, gb)));
  const residual = () => {
    const [rows, columns] = [sizeOf(a, -2), sizeOf(a, -1)];
    if (typeof rows === "number" && typeof columns === "number")
      return rows >= columns ? tall(used) : wide(used);
    // Both forms run, so the one that is dropped is damped enough to be solvable.
    const isTall = GreaterEqual(rows, columns);
    return SelectV2(
      isTall,
      tall(SelectV2(isTall, used, AMPLE_DAMPING)),
      wide(SelectV2(isTall, AMPLE_DAMPING, used)),
    );
  };
  return [() => Sub(residual(), mulH(gb, x)), gb];
};

export const solvers = (): Rules => ({
  MatrixSolve: solver(MatrixSolve, (full) => full),
  MatrixTriangularSolve: solver(MatrixTriangularSolve, (full, _, lower) =>
    lower ? MatrixBandPart(full, -1, 0) : MatrixBandPart(full, 0, -1),
  ),
  BandedTriangularSolve: solver(BandedTriangularSolve, bands),
  MatrixSolveLs: leastSquares,
});
