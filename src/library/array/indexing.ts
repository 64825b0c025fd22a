import { show, showShape } from "../../../meta/show.ts";
import { dimsOf, times } from "../../graph/sizes.ts";
import type { Resolve } from "../../ops/arg_types.ts";
import { castTo } from "../../ops/cast.ts";
import { raw } from "../../ops/raw.ts";
import { compatibleShapes } from "../../tensor/convert.ts";
import { tidy } from "../../tensor/scope.ts";
import { Variable } from "../../variable/variable.ts";
import type { RaggedTensor } from "../composite/ragged_tensor.ts";
import { isRagged } from "../composite/rows.ts";
import { define, defineDirect, oneOp, refuse } from "../define.ts";
import { axesOf, axisOf, checkRank, integersOf, knownRank, tensorOf } from "../operands.ts";
import { broadcasting, gatherRagged } from "../ragged/dispatch.ts";
import type {
  Arg,
  Data,
  DType,
  DTypeOf,
  IndexDType,
  Indices,
  Input,
  Like,
  Size,
  Sizes,
  Tensor,
} from "../types.ts";

/** What to do about an index that is out of range. */
export interface BadIndicesOptions {
  /** By default, and with "ERROR", it is an error on a CPU. "IGNORE" reads zeros and writes nothing. */
  badIndicesPolicy?: "" | "DEFAULT" | "ERROR" | "IGNORE";
}

/** Older libraries lack the attr, so it is set only on request. */
const policy = (name: string | undefined) => (name ? { bad_indices_policy: name } : undefined);

interface Gather {
  <D extends DType>(
    params: RaggedTensor<D>,
    indices: readonly number[] | Tensor | RaggedTensor,
  ): RaggedTensor<D>;
  <X extends Data>(params: X, indices: RaggedTensor): RaggedTensor<Like<X>["dtype"]>;
  <X extends Data>(
    params: X,
    indices: Indices,
    options?: { axis?: Size | null; batchDims?: number },
  ): Like<X>;
}

/**
 * The slices at `indices` along `axis`. The first `batchDims` axes are shared, and `axis` is by default the next.
 * Where either is ragged, it takes whole rows.
 */
export const gather: Gather = defineDirect<Gather>(
  "gather",
  ["axis", "batchDims"],
  (params, indices, { batchDims = 0, axis } = {}) => {
    if (isRagged(params) || isRagged(indices)) {
      if (batchDims !== 0 || (axis ?? 0) !== 0)
        refuse("with a ragged tensor it takes rows: axis and batchDims must be 0");
      return tidy(() => gatherRagged(params, indices));
    }
    if (batchDims !== 0) return raw.GatherV2(params, indices, axis ?? batchDims, { batch_dims: batchDims });
    // Rows of a Variable are read in place, and their gradient is sparse.
    if (params instanceof Variable && (axis ?? 0) === 0) return params.sparseRead(indices as Input);
    return raw.GatherV2(params, indices, axis ?? 0);
  },
);

/** The slices whose coordinates are along the last axis of `indices`. The first `batchDims` axes are shared. */
export const gatherNd: <X extends Data>(
  params: X,
  indices: Indices,
  options?: BadIndicesOptions & { batchDims?: number },
) => Like<X> = defineDirect<typeof gatherNd>(
  "gatherNd",
  ["batchDims", "badIndicesPolicy"],
  (params, indices, { batchDims = 0, badIndicesPolicy } = {}) => {
    if (batchDims === 0) return raw.GatherNd(params, indices, policy(badIndicesPolicy));
    return tidy(() =>
      raw.GatherNd(params, withBatchCoordinates(integersOf(indices), batchDims), policy(badIndicesPolicy)),
    );
  },
);

function withBatchCoordinates(indices: Tensor, batchDims: number): Tensor {
  const rank = knownRank(indices, "indices");
  if (!Number.isInteger(batchDims) || batchDims < 0 || batchDims >= rank)
    refuse(`batchDims must be from 0 to ${rank - 1}, not ${show(batchDims)}`);
  const dims = dimsOf(indices).with(-1, 1);
  const coordinates = axesOf(batchDims).map((axis) => {
    const along = dims.map((size, other) => (other === axis ? size : 1));
    return raw.BroadcastTo(raw.Reshape(castTo(raw.Range(0, dims[axis], 1), indices.dtype), along), dims);
  });
  return raw.ConcatV2([...coordinates, indices], -1);
}

/** Zeros of this shape, with `updates` added at `indices`. */
export const scatterNd: <X extends Data>(
  indices: Indices,
  updates: X,
  shape: Sizes,
  options?: BadIndicesOptions,
) => Like<X> = defineDirect<typeof scatterNd>(
  "scatterNd",
  ["badIndicesPolicy"],
  (indices, updates, shape, { badIndicesPolicy } = {}) =>
    raw.ScatterNd(indices, updates, shape, policy(badIndicesPolicy)),
);

type Scatter = <X extends Data, U extends Arg<DType, DTypeOf<X>>>(
  tensor: X,
  indices: Indices,
  updates: U,
  options?: BadIndicesOptions,
) => Like<X, U>;

function scatter(name: string, op: (...args: unknown[]) => Tensor): Scatter {
  return defineDirect<Scatter>(name, ["badIndicesPolicy"], (x, indices, updates, { badIndicesPolicy } = {}) =>
    op(x, indices, updates, policy(badIndicesPolicy)),
  );
}

/** A copy of `tensor` with `updates` at `indices`. */
export const tensorScatterNdUpdate: Scatter = scatter("tensorScatterNdUpdate", raw.TensorScatterUpdate);
/** A copy of `tensor` with `updates` added at `indices`. */
export const tensorScatterNdAdd: Scatter = scatter("tensorScatterNdAdd", raw.TensorScatterAdd);
/** A copy of `tensor` with `updates` subtracted at `indices`. */
export const tensorScatterNdSub: Scatter = scatter("tensorScatterNdSub", raw.TensorScatterSub);
/** A copy of `tensor` with the greater of it and `updates` at `indices`. */
export const tensorScatterNdMax: Scatter = scatter("tensorScatterNdMax", raw.TensorScatterMax);
/** A copy of `tensor` with the lesser of it and `updates` at `indices`. */
export const tensorScatterNdMin: Scatter = scatter("tensorScatterNdMin", raw.TensorScatterMin);

/** The slices where `mask` is true, along one axis. The mask covers the axes from `axis` on, by default 0. */
export const booleanMask: <X extends Data>(
  tensor: X,
  mask: Data<"bool">,
  options?: { axis?: number | null },
) => Like<X> = define<typeof booleanMask>("booleanMask", ["axis"], (tensor, mask, { axis } = {}) => {
  const [x, keep] = [tensorOf(tensor), tensorOf(mask, "bool")];
  checkRank(keep, "the mask", 1, Infinity);
  const [from, covered] = [axisOf(x, axis ?? 0), knownRank(keep, "the mask")];
  if (!compatibleShapes(x.shape.slice(from, from + covered), keep.shape))
    refuse(
      `a mask of shape ${showShape(keep.shape)} does not fit shape ${showShape(x.shape)} from axis ${from}`,
    );
  const merged = raw.Reshape(x, dimsOf(x).toSpliced(from, covered, dimsOf(keep).reduce(times)));
  return raw.GatherV2(merged, raw.Reshape(raw.Where(raw.Reshape(keep, [-1])), [-1]), from);
});

interface Where {
  /** `x` where a ragged condition holds, and `y` elsewhere. */
  <D extends DType>(
    condition: RaggedTensor<"bool">,
    options: { x: RaggedTensor<D>; y: RaggedTensor<D> | Data },
  ): RaggedTensor<D>;
  <D extends DType>(
    condition: RaggedTensor<"bool">,
    options: { x: Data; y: RaggedTensor<D> },
  ): RaggedTensor<D>;
  /** The coordinates of the elements that are true, or not zero. */
  (condition: Data, options?: { x?: null; y?: null }): Tensor<"int64">;
  /** `x` where the condition holds, and `y` elsewhere. The three broadcast. */
  <X extends Data, Y extends Arg<DType, DTypeOf<X>>>(
    condition: Data<"bool">,
    options: { x: X; y: Y },
  ): Like<X, Y>;
}

/** With `x` and `y`, chooses between them by element. Without, gives the coordinates of what is true. */
export const where: Where = defineDirect<typeof where>(
  "where",
  ["x", "y"],
  (condition, { x, y } = {} as never) => {
    const given = [x, y].filter((value) => value !== undefined && value !== null).length;
    if (given === 1) refuse("it takes both x and y, or neither");
    if (given === 2 && (isRagged(condition) || isRagged(x) || isRagged(y)))
      return tidy(() => broadcasting([condition, x, y], raw.SelectV2));
    return given === 0 ? raw.Where(condition) : raw.SelectV2(condition, x, y);
  },
);

/** The coordinates, in a tensor of shape `dims`, of these places in its flat order. There is a row for each axis. */
export const unravelIndex: <X extends Indices>(indices: X, dims: Sizes) => Tensor<Resolve<[X], IndexDType>> =
  oneOp("unravelIndex", raw.UnravelIndex, 2);
