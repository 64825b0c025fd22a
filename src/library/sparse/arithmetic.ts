/** Sums, products and reductions of sparse tensors. */
import { staticValues } from "../../graph/sizes.ts";
import { castTo } from "../../ops/cast.ts";
import { raw } from "../../ops/raw.ts";
import { specOf } from "../../tensor/composite.ts";
import { SparseTensor, sparseOf, withShape } from "../composite/sparse_tensor.ts";
import { define, defineDirect, refuse } from "../define.ts";
import { axesOf, axisIn, integersOf, realDType, tensorOf } from "../operands.ts";
import type { DType, Input, Size, Sizes, Tensor } from "../types.ts";
import { likeSparse, sparseParts, sparseRank } from "./operands.ts";

interface Add {
  <D extends DType>(a: SparseTensor<D>, b: SparseTensor<D>, options?: { threshold?: Input }): SparseTensor<D>;
  <D extends DType>(
    a: SparseTensor<D> | Input<D>,
    b: SparseTensor<D> | Input<D>,
    options?: { threshold?: Input },
  ): Tensor<D>;
}

/** The sum, which is sparse if both are. Sums whose magnitude is below `threshold` are then not stored. */
export const add: Add = define(
  "sparse.add",
  ["threshold"],
  (a: unknown, b: unknown, options: { threshold?: Input } = {}) => {
    const [sparse, other] = a instanceof SparseTensor ? [a, b] : [b, a];
    if (!(sparse instanceof SparseTensor)) refuse("neither operand is a tf.SparseTensor. Use tf.math.add");
    if (!(other instanceof SparseTensor)) return raw.SparseTensorDenseAdd(...sparseParts(sparse), other);
    const threshold = tensorOf(options.threshold ?? 0, realDType(sparse.dtype));
    const [indices, values] = raw.SparseAdd(...sparseParts(sparse), ...sparseParts(other), threshold);
    return likeSparse(sparse, indices, values);
  },
);

/** The product of a sparse matrix and a dense one, in either order. */
export const sparseDenseMatmul: <D extends DType>(
  spA: SparseTensor<D> | Input<D>,
  b: SparseTensor<D> | Input<D>,
  options?: { adjointA?: boolean; adjointB?: boolean },
) => Tensor<D> = define("sparse.sparseDenseMatmul", ["adjointA", "adjointB"], (a, b, options = {}) => {
  const { adjointA = false, adjointB = false } = options;
  if (!(b instanceof SparseTensor)) return matmul(a, b, adjointA, adjointB);
  if (a instanceof SparseTensor) refuse("one of the matrices must be dense");
  return raw.ConjugateTranspose(matmul(b, a, !adjointB, !adjointA), [1, 0]);
});

function matmul(a: unknown, b: unknown, adjoint_a: boolean, adjoint_b: boolean): Tensor {
  const product = raw.SparseTensorDenseMatMul(...sparseParts(a, "one of the matrices"), b, {
    adjoint_a,
    adjoint_b,
  });
  return withShape(product, [specOf(a as SparseTensor).shape?.[adjoint_a ? 1 : 0] ?? -1, -1]);
}

/** Softmax along the last axis, among the stored elements alone. */
export const softmax: <D extends DType>(spInput: SparseTensor<D>) => SparseTensor<D> = define(
  "sparse.softmax",
  (x) => {
    const values = raw.SparseSoftmax(...sparseParts(x));
    return likeSparse(x, x.indices, values);
  },
);

/** The options of a sparse reduction. */
export interface SparseReduceOptions {
  /** By default, all axes. */
  axis?: Size | Sizes | null;
  keepdims?: boolean | null;
  outputIsSparse?: boolean;
}

interface Reduction {
  <D extends DType>(
    spInput: SparseTensor<D>,
    options: SparseReduceOptions & { outputIsSparse: true },
  ): SparseTensor<D>;
  <D extends DType>(spInput: SparseTensor<D>, options?: SparseReduceOptions): Tensor<D>;
}

function reduction(name: string, op: "SparseReduceSum" | "SparseReduceMax"): Reduction {
  return define(
    name,
    ["axis", "keepdims", "outputIsSparse"],
    (x: SparseTensor, options: SparseReduceOptions = {}) => {
      const parts = sparseParts(x);
      const keep_dims = options.keepdims ?? false;
      const axes = castTo(integersOf(options.axis ?? axesOf(sparseRank(x))), "int32");
      const known = x.rank === null ? undefined : staticValues(axes)?.map((axis) => axisIn(axis, x.rank!));
      const shape = known
        ? x.shape.flatMap((size, axis) => (known.includes(axis) ? (keep_dims ? [1] : []) : [size]))
        : null;
      if (options.outputIsSparse) return sparseOf(raw[`${op}Sparse`](...parts, axes, { keep_dims }), shape);
      return withShape(raw[op](...parts, axes, { keep_dims }), shape);
    },
  );
}

/** Sums along axes. The result is dense unless `outputIsSparse`. */
export const reduceSum: Reduction = reduction("sparse.reduceSum", "SparseReduceSum");
/** The largest stored element along axes, or 0 where none is stored. */
export const reduceMax: Reduction = reduction("sparse.reduceMax", "SparseReduceMax");

/** Picks the rows of dense `data` at `indices`, and sums those with the same segment id. The ids must be sorted. */
export const segmentSum: <D extends DType = "float32">(
  data: Input<D>,
  indices: Sizes,
  segmentIds: Sizes,
  options?: { numSegments?: Size | null; sparseGradient?: boolean },
) => Tensor<D> = defineDirect(
  "sparse.segmentSum",
  ["numSegments", "sparseGradient"],
  (data, indices, ids, options = {}) => {
    const attrs = options.sparseGradient ? { sparse_gradient: true } : undefined;
    return options.numSegments == null
      ? raw.SparseSegmentSum(data, indices, ids, attrs)
      : raw.SparseSegmentSumWithNumSegments(data, indices, ids, options.numSegments, attrs);
  },
);
