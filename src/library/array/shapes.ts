import { raw } from "../../ops/raw.ts";
import type { Shape } from "../../ops/types.ts";
import { defineDirect, oneOp } from "../define.ts";
import { type SparseUnary, zeroKeeping } from "../math/elementwise.ts";
import type { Data, DType, IndexDType, Like, Size, Sizes, Tensor } from "../types.ts";

type Measure = <D extends IndexDType = "int32">(input: Data, options?: { outType?: D | null }) => Tensor<D>;

const measure = (name: string, op: (x: unknown, attrs?: object) => Tensor): Measure =>
  defineDirect<Measure>(name, ["outType"], (x, { outType } = {}) =>
    op(x, outType ? { out_type: outType } : undefined),
  );

/** The size of each axis, as a tensor: so it is right in a trace too. */
export const shape: Measure = measure("shape", raw.Shape);
/** The number of elements, as a tensor. */
export const size: Measure = measure("size", raw.Size);
/** The number of axes, as a tensor. */
export const rank: (input: Data) => Tensor<"int32"> = oneOp("rank", raw.Rank);

/** Another tensor with the same value. */
export const identity: SparseUnary<DType> = zeroKeeping("identity", raw.Identity);
/** The same elements in another shape. One size may be -1. */
export const reshape: <X extends Data>(tensor: X, shape: Sizes) => Like<X> = oneOp("reshape", raw.Reshape, 2);
/** Inserts an axis of size 1. */
export const expandDims: <X extends Data>(input: X, axis: Size) => Like<X> = oneOp(
  "expandDims",
  raw.ExpandDims,
  2,
);
/** Broadcasts to a shape. */
export const broadcastTo: <X extends Data>(input: X, shape: Sizes) => Like<X> = oneOp(
  "broadcastTo",
  raw.BroadcastTo,
  2,
);

/** Removes axes of size 1: by default all of them. */
export const squeeze: <X extends Data>(
  input: X,
  options?: { axis?: number | readonly number[] | null },
) => Like<X> = defineDirect<typeof squeeze>("squeeze", ["axis"], (x, { axis } = {}) =>
  raw.Squeeze(x, axis === undefined || axis === null ? undefined : { squeeze_dims: [axis].flat() }),
);

/** `x`, if it fits a shape in which `null` is any size, and else an error. A trace learns the shape from it. */
export const ensureShape: <X extends Data>(x: X, shape: Shape) => Like<X> = defineDirect<typeof ensureShape>(
  "ensureShape",
  [],
  (x, shape) => raw.EnsureShape(x, { shape }),
);
