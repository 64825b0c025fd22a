import { showShape } from "../../../meta/show.ts";
import { dimsOf, type Int, join, minus, rankOf, times, vector } from "../../graph/sizes.ts";
import { raw } from "../../ops/raw.ts";
import { compatibleShapes } from "../../tensor/convert.ts";
import { Operand } from "../../tensor/operand.ts";
import { tidy } from "../../tensor/scope.ts";
import { define, defineDirect, oneOp, refuse } from "../define.ts";
import {
  axesOf,
  axisIn,
  checkRank,
  isComplex,
  knownIntegers,
  knownRank,
  tensorOf,
  tensorsOf,
} from "../operands.ts";
import type { Binary, Data, DType, Like, NumericDType, RealDType, Tensor, Unary } from "../types.ts";

/** The options of `matmul`. Each applies to the last two axes of an operand. */
export interface MatmulOptions<D extends DType = DType> {
  transposeA?: boolean;
  transposeB?: boolean;
  /** Transposes and conjugates. */
  adjointA?: boolean;
  adjointB?: boolean;
  /** The result's dtype, such as int32 for operands of 8 bits. */
  outputType?: D | null;
}

const isMatrix = (x: unknown) => x instanceof Operand && x.rank === 2;

/** The matrix product. */
export const matmul: <
  X extends Data<NumericDType>,
  Y extends Data<NumericDType>,
  D extends DType = Like<X, Y>["dtype"],
>(
  a: X,
  b: Y,
  options?: MatmulOptions<D>,
) => Tensor<NoInfer<D>> = defineDirect<typeof matmul>(
  "linalg.matmul",
  ["transposeA", "transposeB", "adjointA", "adjointB", "outputType"],
  (a, b, { transposeA = false, transposeB = false, adjointA = false, adjointB = false, outputType } = {}) => {
    if (isMatrix(a) && isMatrix(b) && !adjointA && !adjointB && !outputType)
      return raw.MatMul(
        a,
        b,
        transposeA || transposeB ? { transpose_a: transposeA, transpose_b: transposeB } : undefined,
      );
    if ((transposeA && adjointA) || (transposeB && adjointB))
      refuse("an operand takes a transpose or an adjoint, not both");
    return tidy(() => {
      // The batched ops take adjoints, and the adjoint of a conjugate is a transpose.
      const [x, y] = tensorsOf([a, b]).map((m, i) =>
        [transposeA, transposeB][i] && isComplex(m.dtype) ? raw.Conj(m) : m,
      );
      const attrs = { adj_x: transposeA || adjointA, adj_y: transposeB || adjointB };
      const isMixed = outputType && (outputType !== x!.dtype || outputType !== y!.dtype);
      return isMixed
        ? raw.BatchMatMulV3(x, y, { ...attrs, Tout: outputType })
        : raw.BatchMatMulV2(x, y, attrs);
    });
  },
);

/** The product of a matrix and a vector. */
export const matvec: <X extends Data<NumericDType>, Y extends Data<NumericDType>>(
  a: X,
  b: Y,
  options?: Pick<MatmulOptions, "transposeA" | "adjointA">,
) => Like<X, Y> = define<typeof matvec>("linalg.matvec", ["transposeA", "adjointA"], (a, b, options = {}) => {
  const [matrix, vector] = tensorsOf([a, b]);
  return raw.Squeeze(matmul(matrix, raw.ExpandDims(vector, -1), options), { squeeze_dims: [-1] });
});

/** The cross product of vectors of three elements. */
export const cross: Binary<RealDType> = oneOp("linalg.cross", raw.Cross, 2);

/** Swaps the last two axes. */
export const matrixTranspose: <X extends Data>(a: X, options?: { conjugate?: boolean }) => Like<X> = define<
  typeof matrixTranspose
>("linalg.matrixTranspose", ["conjugate"], (a, { conjugate } = {}) => {
  const x = tensorOf(a);
  checkRank(x, "the input", 2, Infinity);
  const rank = rankOf(x);
  const batches = typeof rank === "number" ? axesOf(rank - 2) : raw.Range(0, minus(rank, 2), 1);
  const perm = join(batches, vector(minus(rank, 1), minus(rank, 2)));
  return conjugate && isComplex(x.dtype) ? raw.ConjugateTranspose(x, perm) : raw.Transpose(x, perm);
});

/** Swaps the last two axes, and conjugates. */
export const adjoint: Unary = define<typeof adjoint>("linalg.adjoint", (matrix) =>
  matrixTranspose(matrix, { conjugate: true }),
);

/**
 * Multiplies, and sums over pairs of axes. `axes` lists those of `a` and then those of `b`, or is a count: so
 * many last axes of `a`, and first axes of `b`.
 */
export const tensordot: <X extends Data<NumericDType>, Y extends Data<NumericDType>>(
  a: X,
  b: Y,
  axes: number | readonly (number | readonly number[])[] | Operand,
) => Like<X, Y> = define<typeof tensordot>("tensordot", (a, b, axes) => {
  const [x, y] = tensorsOf([a, b]);
  const [left, right] = pairedAxes(axes, knownRank(x, "a"), knownRank(y, "b"));
  if (
    !compatibleShapes(
      left.map((axis) => x.shape[axis]!),
      right.map((axis) => y.shape[axis]!),
    )
  )
    refuse(
      `axes [${left}] of shape ${showShape(x.shape)} do not match axes [${right}] of shape ${showShape(y.shape)}`,
    );
  const [rows, columns] = [asMatrix(x, left), asMatrix(y, right)];
  return raw.Reshape(raw.MatMul(rows.matrix, columns.matrix, { transpose_b: true }), [
    ...rows.free,
    ...columns.free,
  ]);
});

function pairedAxes(axes: unknown, leftRank: number, rightRank: number): [number[], number[]] {
  const isCount = axes instanceof Operand ? axes.rank === 0 : !Array.isArray(axes);
  if (isCount) {
    const [count = 0] = knownIntegers(axes, "axes");
    if (count < 0 || count > Math.min(leftRank, rightRank))
      refuse(`operands of rank ${leftRank} and ${rightRank} cannot share ${count} axes`);
    return [axesOf(count).map((axis) => leftRank - count + axis), axesOf(count)];
  }
  const sides = (axes instanceof Operand ? raw.Unpack(axes, { num: 2 }) : (axes as unknown[])).map((side) =>
    knownIntegers(side, "axes"),
  );
  if (sides.length !== 2 || sides[0]!.length !== sides[1]!.length)
    refuse("axes must be a count, or two lists of the same length");
  return [sides[0]!.map((axis) => axisIn(axis, leftRank)), sides[1]!.map((axis) => axisIn(axis, rightRank))];
}

/** `x` with its free axes as rows, and the summed ones as columns. */
function asMatrix(x: Tensor, summed: number[]): { matrix: Tensor; free: Int[] } {
  const dims = dimsOf(x);
  const kept = axesOf(dims.length).filter((axis) => !summed.includes(axis));
  const sizes = [kept, summed].map((axes) => axes.map((axis) => dims[axis]!));
  const matrix = raw.Reshape(
    raw.Transpose(x, [...kept, ...summed]),
    sizes.map((part) => part.reduce(times, 1)),
  );
  return { matrix, free: sizes[0]! };
}
