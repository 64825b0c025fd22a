/** Moving, choosing and adding the stored elements of sparse tensors. */
import { staticValues } from "../../graph/sizes.ts";
import { castTo } from "../../ops/cast.ts";
import { raw } from "../../ops/raw.ts";
import { Operand } from "../../tensor/operand.ts";
import { ensure, indexesOf } from "../composite/checks.ts";
import { type SparseTensor, sparseOf } from "../composite/sparse_tensor.ts";
import { define, refuse } from "../define.ts";
import { axesOf, axisIn, checkRank, tensorOf } from "../operands.ts";
import type { DType, Input, Results, Size, Sizes, Tensor } from "../types.ts";
import { likeSparse, sparseParts, sparseRank } from "./operands.ts";

const { ConcatV2, GatherV2 } = raw;

const int64Vector = (value: unknown, name: string): Tensor => castTo(indexesOf(value, name, 1), "int64");

/** The same tensor with its indices in row-major order, which most functions expect. */
export const reorder: <D extends DType>(spInput: SparseTensor<D>) => SparseTensor<D> = define(
  "sparse.reorder",
  (x) => {
    const [indices, values] = raw.SparseReorder(...sparseParts(x));
    return likeSparse(x, indices, values);
  },
);

/** Keeps the stored elements for which `toRetain` is true. */
export const retain: <D extends DType>(spInput: SparseTensor<D>, toRetain: Input<"bool">) => SparseTensor<D> =
  define("sparse.retain", (x, toRetain) => {
    const [indices, values] = sparseParts(x);
    const mask = tensorOf(toRetain, "bool");
    checkRank(mask, "toRetain", 1);
    ensure(
      raw.Equal(raw.Size(mask), raw.Size(values)),
      "toRetain must have one element for each stored value",
    );
    const kept = raw.Reshape(raw.Where(mask), [-1]);
    return likeSparse(x, GatherV2(indices, kept, 0), GatherV2(values, kept, 0));
  });

/** Puts `defaultValue` at the start of each empty row of a matrix. Also gives which rows were empty. */
export const fillEmptyRows: <D extends DType>(
  spInput: SparseTensor<D>,
  defaultValue: Input<D>,
) => Results<[SparseTensor<D>, Tensor<"bool">]> = define("sparse.fillEmptyRows", (x, defaultValue) => {
  const [indices, values, wasEmpty] = raw.SparseFillEmptyRows(...sparseParts(x), defaultValue);
  return [likeSparse(x, indices, values), wasEmpty];
});

/** The same elements in another shape. One size may be -1. */
export const reshape: <D extends DType>(spInput: SparseTensor<D>, shape: Sizes) => SparseTensor<D> = define(
  "sparse.reshape",
  (x, shape) => {
    const [indices, values, denseShape] = sparseParts(x);
    const asked = int64Vector(shape, "shape");
    const [moved, newShape] = raw.SparseReshape(indices, denseShape, asked);
    return sparseOf([moved, tensorOf(values), newShape], staticValues(asked));
  },
);

/** The block of this `size` at `start`, or as much of it as lies inside. */
export const slice: <D extends DType>(
  spInput: SparseTensor<D>,
  start: Sizes,
  size: Sizes,
) => SparseTensor<D> = define("sparse.slice", (x, start, size) =>
  sparseOf(raw.SparseSlice(...sparseParts(x), int64Vector(start, "start"), int64Vector(size, "size"))),
);

/** Adds an axis of size 1: by default the last. */
export const expandDims: <D extends DType>(
  spInput: SparseTensor<D>,
  options?: { axis?: Size | null },
) => SparseTensor<D> = define("sparse.expandDims", ["axis"], (x, options = {}) => {
  const [indices, values, shape] = sparseParts(x);
  const rank = sparseRank(x);
  const isTraced = options.axis instanceof Operand && !staticValues(tensorOf(options.axis));
  const axis = isTraced
    ? raw.FloorMod(castTo(tensorOf(options.axis), "int32"), rank + 1)
    : axisIn(options.axis ?? -1, rank + 1);
  // The new axis is added last, and then moved into place.
  const all = axesOf(rank + 1);
  const order = raw.SelectV2(
    raw.Equal(all, axis, { T: "int32" }),
    rank,
    raw.Sub(all, castTo(raw.Greater(all, axis), "int32")),
  );
  const parts = [
    GatherV2(
      raw.Pad(indices, [
        [0, 0],
        [0, 1],
      ]),
      order,
      1,
    ),
    tensorOf(values),
    GatherV2(ConcatV2([shape, [1]], 0), order, 0),
  ];
  return sparseOf(parts, typeof axis === "number" ? x.shape.toSpliced(axis, 0, 1) : null);
});

/** Reorders the axes: by default, reverses them. */
export const transpose: <D extends DType>(
  spInput: SparseTensor<D>,
  options?: { perm?: Sizes | null },
) => SparseTensor<D> = define("sparse.transpose", ["perm"], (x, options = {}) => {
  const [indices, values, shape] = sparseParts(x);
  const perm = indexesOf(options.perm ?? axesOf(sparseRank(x)).reverse(), "perm", 1);
  const known = x.rank === null ? undefined : staticValues(perm);
  if (known && String(known.toSorted((a, b) => a - b)) !== String(axesOf(x.rank!)))
    refuse(`perm must list each of the ${x.rank} axes once, not [${known.join(", ")}]`);
  const newShape = GatherV2(shape, perm, 0);
  return sparseOf(
    [...raw.SparseReorder(GatherV2(indices, perm, 1), values, newShape), newShape],
    known?.map((axis) => x.shape[axis]!),
  );
});

/** Joins tensors along an axis. Their other sizes must agree, unless `expandNonconcatDims` takes the largest. */
export const concat: <D extends DType>(
  axis: number,
  spInputs: readonly SparseTensor<D>[],
  options?: { expandNonconcatDims?: boolean },
) => SparseTensor<D> = define("sparse.concat", ["expandNonconcatDims"], (given, inputs, options = {}) => {
  if (!Array.isArray(inputs) || inputs.length === 0)
    refuse("it takes an axis, and then an array of sparse tensors");
  const parts = inputs.map((x, i) => sparseParts(x, `input ${i}`));
  const [indices, values, shapes] = [0, 1, 2].map((at) => parts.map((own) => own[at]!)) as [
    Tensor[],
    Tensor[],
    Tensor[],
  ];
  const rank = sparseRank(inputs[0]!);
  const axis = axisIn(given, rank);
  if (inputs.length === 1) return likeSparse(inputs[0]!, indices[0]!, values[0]!);
  const isJoined = axesOf(rank).map((at) => at === axis);
  const largest = options.expandNonconcatDims ? raw.Pack(shapes).max(0) : undefined;
  const widened = largest ? shapes.map((shape) => raw.SelectV2(isJoined, shape, largest)) : shapes;
  const known = isJoined.map((joins, at) => {
    const sizes: number[] = inputs.map((x) => (x.rank === rank ? x.shape[at] : -1));
    return sizes.includes(-1) ? -1 : joins ? sizes.reduce((a, b) => a + b) : Math.max(...sizes);
  });
  return sparseOf(raw.SparseConcat(indices, values, widened, { concat_dim: axis }), known);
});
