import { raw } from "../../ops/raw.ts";
import type { List } from "../../ops/types.ts";
import { Operand } from "../../tensor/operand.ts";
import { tidy } from "../../tensor/scope.ts";
import type { RaggedInput, RaggedTensor } from "../composite/ragged_tensor.ts";
import { isRagged } from "../composite/rows.ts";
import { bodyOf, define, defineDirect, oneOp, refuse } from "../define.ts";
import { axisOf, checkRank, tensorOf } from "../operands.ts";
import * as ragged from "../ragged/stack.ts";
import type { Data, DType, Indices, Like, Size, Sizes } from "../types.ts";

type Parts<X, Count = number> = List<Like<X>["dtype"], Count>;

interface Concat {
  <D extends DType>(values: readonly [RaggedTensor<D>, ...RaggedInput<D>[]], axis: number): RaggedTensor<D>;
  <X extends Data>(values: readonly X[], axis: Size): Like<X>;
}

interface Stack {
  <D extends DType>(
    values: readonly [RaggedTensor<D>, ...RaggedInput<D>[]],
    options?: { axis?: number },
  ): RaggedTensor<D>;
  <X extends Data>(values: readonly X[], options?: { axis?: number }): Like<X>;
}

/** Joins tensors, which may be ragged, along an axis that they have. */
export const concat: Concat = defineDirect<Concat>("concat", [], (values, axis) => {
  if (!Array.isArray(values)) return raw.Identity(values);
  if (values.length === 0) refuse("there is nothing to join");
  if (values.some(isRagged)) return bodyOf(ragged.concat)(values, { axis });
  return values.length === 1 ? raw.Identity(values[0]) : raw.ConcatV2(values, axis);
});

/** Joins tensors of one shape along a new `axis`, by default 0. Ragged ones may differ in shape. */
export const stack: Stack = defineDirect<typeof stack>("stack", ["axis"], (values, { axis } = {}) => {
  if (values instanceof Operand) return tidy(() => raw.Pack(unstack(values), { axis }));
  if (Array.isArray(values) && values.some(isRagged)) return bodyOf(ragged.stack)(values, { axis });
  return values.length === 0 && !axis ? tensorOf([]) : raw.Pack(values, axis ? { axis } : undefined);
});

/** The slices along `axis`, by default 0. Give `num` where its size is unknown while tracing. */
export const unstack: <X extends Data>(
  value: X,
  options?: { num?: number | null; axis?: number },
) => Parts<X> = define<typeof unstack>("unstack", ["num", "axis"], (value, { num, axis = 0 } = {}) => {
  const x = value instanceof Operand ? value : tensorOf(value);
  const count = num ?? x.shape[axisOf(x, axis)]!;
  if (count < 0) refuse(`the size of axis ${axis} is unknown. Give it as num`);
  return count === 0 && x.shape.at(axis) === 0 ? [] : raw.Unpack(x, { num: count, axis });
});

/** Cuts along `axis`, by default 0, into so many equal parts, or into parts of these sizes, of which one may be -1. */
export const split: <X extends Data, const P extends number | Sizes>(
  value: X,
  numOrSizeSplits: P,
  options?: { axis?: Size; num?: number | null },
) => Parts<X, P extends readonly unknown[] ? P["length"] : P extends number ? P : number> = defineDirect<
  typeof split
>("split", ["axis", "num"], (x, parts, { axis = 0, num } = {}) => {
  if (typeof parts === "number") return raw.Split(axis, x, { num_split: parts });
  if (parts instanceof Operand) checkRank(parts, "the sizes", 1);
  const count =
    num ?? (parts instanceof Operand ? (parts.rank === null ? -1 : parts.shape[0]!) : parts.length);
  if (count < 0) refuse("the number of sizes is unknown. Give it as num");
  return raw.SplitV(x, parts, axis, { num_split: count });
});

/** The block that starts at `begin`, with these sizes. A size of -1 runs to the end. */
export const slice: <X extends Data>(input: X, begin: Sizes, size: Sizes) => Like<X> = oneOp(
  "slice",
  raw.Slice,
  3,
);

/** The options of `stridedSlice`. Bit `i` of each mask is about entry `i`. */
export interface StridedSliceOptions {
  /** By default, 1 for each entry. */
  strides?: Sizes | null;
  /** Starts at the start, whatever `begin` says. */
  beginMask?: number;
  /** Runs to the end, whatever `end` says. */
  endMask?: number;
  /** Stands for all the axes that no other entry indexes. */
  ellipsisMask?: number;
  /** Inserts an axis of size 1. */
  newAxisMask?: number;
  /** Takes one index, and removes the axis. */
  shrinkAxisMask?: number;
}

/** A slice with steps. The method `slice` says the same in Python's syntax. */
export const stridedSlice: <X extends Data>(
  input: X,
  begin: Sizes,
  end: Sizes,
  options?: StridedSliceOptions,
) => Like<X> = define<typeof stridedSlice>(
  "stridedSlice",
  ["strides", "beginMask", "endMask", "ellipsisMask", "newAxisMask", "shrinkAxisMask"],
  (x, begin, end, { strides, ...masks } = {}) =>
    raw.StridedSlice(
      x,
      begin,
      end,
      strides ?? (begin instanceof Operand ? raw.OnesLike(begin) : new Array(begin.length).fill(1)),
      {
        begin_mask: masks.beginMask,
        end_mask: masks.endMask,
        ellipsis_mask: masks.ellipsisMask,
        new_axis_mask: masks.newAxisMask,
        shrink_axis_mask: masks.shrinkAxisMask,
      },
    ),
);

/** Sends each slice of `data` to the part that `partitions` names for it. */
export const dynamicPartition: <X extends Data, const N extends number>(
  data: X,
  partitions: Indices,
  numPartitions: N,
) => Parts<X, N> = defineDirect<typeof dynamicPartition>("dynamicPartition", [], (data, partitions, count) =>
  raw.DynamicPartition(data, partitions, { num_partitions: count }),
);

/** Undoes `dynamicPartition`: puts each slice of `data` in the row that `indices` names for it. */
export const dynamicStitch: <X extends Data>(indices: readonly Indices[], data: readonly X[]) => Like<X> =
  oneOp("dynamicStitch", raw.DynamicStitch, 2);
