/** CSR matrices, and batches of them. The gradient of one is another, with the same elements present. */
import { raw } from "../../../ops/raw.ts";
import type { Tensor } from "../../../tensor/tensor.ts";
import type { Rules } from "../../rule.ts";
import { adjoint } from "../matrix/steps.ts";
import { castLike, conj, rowsOf, sumTo } from "../steps.ts";
import { withAdder } from "../variants.ts";
import { placesIn } from "./patterns.ts";

const { AddV2, CSRSparseMatrixToDense, CSRSparseMatrixToSparseTensor, ConcatV2, FloorMod, GatherNd } = raw;
const { Mul, ScatterNd, SparseMatrixMatMul, SparseMatrixSparseMatMul, SparseMatrixTranspose, Sum } = raw;
const { Shape, SparseTensorToCSRSparseMatrix, UnsortedSegmentSum } = raw;

const partsOf = (matrix: Tensor, type: unknown) => CSRSparseMatrixToSparseTensor(matrix, { type });

/** `matrix` with other values, given its indices and shape. */
function withValues(
  matrix: Tensor,
  type: unknown,
  values: (indices: Tensor, shape: Tensor) => Tensor,
): Tensor {
  const [indices, , shape] = partsOf(matrix, type);
  return summable(SparseTensorToCSRSparseMatrix(indices, values(indices, shape), shape), type);
}

function summable(g: Tensor, type: unknown): Tensor {
  return withAdder(g, (other) =>
    withValues(g, type, () => AddV2(partsOf(g, type)[1], partsOf(other, type)[1])),
  );
}

/** What a product does to a factor first. Doing it again undoes it. */
interface Flip {
  readonly transposes: boolean;
  readonly conjugates: boolean;
}

const flipOf = (transpose: unknown, adjoint: unknown): Flip => ({
  transposes: Boolean(transpose || adjoint),
  conjugates: Boolean(adjoint),
});

const thenAdjoint = ({ transposes, conjugates }: Flip): Flip => ({
  transposes: !transposes,
  conjugates: !conjugates,
});

function flipDense(x: Tensor, { transposes, conjugates }: Flip): Tensor {
  const y = transposes === conjugates ? x : conj(x);
  return transposes ? adjoint(y) : y;
}

function flipSparse(x: Tensor, { transposes, conjugates }: Flip, type: unknown): Tensor {
  const conjugate = conjugates && `${type}`.startsWith("complex");
  if (!transposes && !conjugate) return x;
  const y = SparseMatrixTranspose(x, { conjugate, type });
  return transposes ? y : SparseMatrixTranspose(y, { type });
}

/** The elements of `product` that `matrix` has, summed over a batch that it was broadcast to. */
function prunedTo(matrix: Tensor, product: Tensor, type: unknown): Tensor {
  const [at, values] = partsOf(product, type);
  return withValues(matrix, type, (indices, shape) =>
    UnsortedSegmentSum(values, placesIn(indices, FloorMod(at, shape)), rowsOf(indices)),
  );
}

export const csr = (): Rules => ({
  DenseToCSRSparseMatrix: ({ inputs: [x], grads: [g] }) => [CSRSparseMatrixToDense(g, { type: x.dtype })],
  CSRSparseMatrixToDense: ({ inputs: [a], grads: [g] }) => [withValues(a, g.dtype, (at) => GatherNd(g, at))],
  SparseTensorToCSRSparseMatrix: ({ inputs: [, values], grads: [g] }) => [null, partsOf(g, values.dtype)[1]],
  CSRSparseMatrixToSparseTensor: ({ inputs: [a], grads, attrs: { type } }) => [
    withValues(a, type, () => grads[1]),
  ],
  CSRSparseMatrixComponents: ({ inputs: [a, batch], grads, attrs: { type } }) => [
    withValues(a, type, (at) => {
      const places = raw.Where(raw.Equal(Sum(at.slice(":, :-2"), 1), castLike(batch, at)));
      return ScatterNd(places, grads[2], Shape(at, { out_type: "int64" }).slice(":1"));
    }),
  ],
  SparseMatrixTranspose: ({ grads: [g], attrs }) => [summable(SparseMatrixTranspose(g, attrs), attrs.type)],

  // For y = a b: da = g bᴴ, only where `a` has elements, and db = aᴴ g.
  SparseMatrixMatMul: ({ inputs: [a, b], grads, attrs }) => {
    const [ofA, ofB] = [
      flipOf(attrs.transpose_a, attrs.adjoint_a),
      flipOf(attrs.transpose_b, attrs.adjoint_b),
    ];
    const g = flipDense(grads[0], {
      transposes: attrs.transpose_output === true,
      conjugates: attrs.conjugate_output === true,
    });
    const sampled = (at: Tensor) => {
      const ends = [at.slice(":, -2:-1"), at.slice(":, -1:")];
      const [row, column] = ofA.transposes ? ends.reverse() : ends;
      const rows = (x: Tensor, index?: Tensor) => GatherNd(x, ConcatV2([at.slice(":, :-2"), index], 1));
      const values = Sum(Mul(rows(g, row), conj(rows(flipDense(b, ofB), column))), 1);
      return ofA.conjugates ? conj(values) : values;
    };
    return [
      () => withValues(a, b.dtype, sampled),
      () => sumTo(flipDense(SparseMatrixMatMul(flipSparse(a, thenAdjoint(ofA), b.dtype), g), ofB), b),
    ];
  },
  SparseMatrixSparseMatMul: ({ inputs: [a, b], grads: [g], attrs }) => {
    const { type } = attrs;
    const [ofA, ofB] = [
      flipOf(attrs.transpose_a, attrs.adjoint_a),
      flipOf(attrs.transpose_b, attrs.adjoint_b),
    ];
    const product = (x: Tensor, y: Tensor, flip: Flip) =>
      flipSparse(SparseMatrixSparseMatMul(x, y, { type }), flip, type);
    return [
      () => prunedTo(a, product(g, flipSparse(b, thenAdjoint(ofB), type), ofA), type),
      () => prunedTo(b, product(flipSparse(a, thenAdjoint(ofA), type), g, ofB), type),
    ];
  },
});
