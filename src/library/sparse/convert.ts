/** Sparse tensors to and from dense ones. */
import { raw } from "../../ops/raw.ts";
import { partialShapeOf } from "../../tensor/tensor.ts";
import { rangeTo, scalarOf } from "../composite/partitions.ts";
import { denseOf, fillerOf, type SparseTensor, sparseOf } from "../composite/sparse_tensor.ts";
import { define } from "../define.ts";
import { tensorOf } from "../operands.ts";
import type { DType, Input, Size, Tensor } from "../types.ts";
import { sparseParts } from "./operands.ts";

/**
 * The elements that are not zero, false or the empty string.
 *
 * @example
 * ```ts
 * tf.sparse.fromDense([[0, 3], [4, 0]]).values.toArray(); // [3, 4]
 * ```
 */
export const fromDense: <D extends DType = "float32">(tensor: Input<D>) => SparseTensor<D> = define(
  "sparse.fromDense",
  (tensor) => {
    const x = tensorOf(tensor);
    const indices = raw.Where(raw.NotEqual(x, fillerOf(x.dtype, undefined)));
    return sparseOf(
      [indices, raw.GatherNd(x, indices), raw.Shape(x, { out_type: "int64" })],
      partialShapeOf(x),
    );
  },
);

/** The dense tensor. Unless `validateIndices` is false, indices that are repeated or out of order are refused. */
export const toDense: <D extends DType>(
  spInput: SparseTensor<D>,
  options?: { defaultValue?: Input<D> | null; validateIndices?: boolean },
) => Tensor<D> = define("sparse.toDense", ["defaultValue", "validateIndices"], (x, options = {}) => {
  sparseParts(x);
  return denseOf(x, options.defaultValue, options.validateIndices ?? true);
});

/** A matrix with ones on its diagonal. */
export const eye: <D extends DType = "float32">(
  numRows: Size,
  options?: { numColumns?: Size | null; dtype?: D },
) => SparseTensor<D> = define("sparse.eye", ["numColumns", "dtype"], (numRows, options = {}) => {
  const shape = raw.Pack([numRows, options.numColumns ?? numRows].map((size) => scalarOf(size, "int64")));
  const diagonal = rangeTo(shape.min(), "int64");
  const ones = raw.Cast(raw.OnesLike(diagonal), { DstT: options.dtype ?? "float32" });
  return sparseOf([raw.Pack([diagonal, diagonal], { axis: 1 }), ones, shape]);
});
