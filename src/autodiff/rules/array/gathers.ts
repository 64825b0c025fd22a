/** Lookups. The gradient of a lookup of rows is sparse, and is made without reading the table. */

import {
  axisOf,
  type Int,
  type Ints,
  join,
  part,
  plus,
  product,
  rankOf,
  shapeOf,
  sizeOf,
  times,
  vector,
} from "../../../graph/sizes.ts";
import { raw } from "../../../ops/raw.ts";
import { backingOf, type Tensor } from "../../../tensor/tensor.ts";
import { IndexedSlices } from "../../indexed_slices.ts";
import type { Gradient, Rule, Rules } from "../../rule.ts";
import { reshapeLike } from "../steps.ts";

const {
  AddV2,
  Cast,
  DynamicPartition,
  DynamicStitch,
  GatherV2,
  GreaterEqual,
  Identity,
  Less,
  LogicalAnd,
  Mul,
  Range,
  Reshape,
  ScatterNd,
  SelectV2,
  Squeeze,
  UnsortedSegmentSum,
  VariableShape,
} = raw;

const int64 = (x: Int | Ints): Tensor => Cast(x, { DstT: "int64" });

function variableShape(handle: Tensor): Ints {
  const known = backingOf(handle).contents?.shape;
  return known && !known.includes(-1) ? known : VariableShape(handle, { out_type: "int32" });
}

function rows(g: Tensor, indices: Tensor, shape: Ints): IndexedSlices {
  const denseShape = Identity(shape, { T: "int32" });
  if (indices.rank === 1) return new IndexedSlices(g, indices, denseShape);
  const values = Reshape(g, join(vector(sizeOf(indices)), part(shape, 1)));
  return new IndexedSlices(values, Reshape(indices, [-1]), denseShape);
}

/** Any lookup is one of rows, once the table is seen as [batch * outer * length, inner]. */
function ungather(g: Tensor, indices: Tensor, table: { shape: Ints; axis: Int; batchDims: Int }): Gradient {
  const { shape, axis, batchDims } = table;
  if (axis === 0) return rows(g, indices, shape);
  const next = plus(axis, 1);
  const batch = product(part(shape, 0, batchDims));
  const outer = product(part(shape, batchDims, axis));
  const length = int64(product(part(shape, axis, next)));
  const inner = product(part(shape, next));
  const picks = product(part(shapeOf(indices), batchDims));
  const runs = int64(times(batch, outer));
  const starts = Reshape(Mul(Range(0, runs, 1), length), vector(batch, outer, 1));
  const picked = Reshape(int64(indices), vector(batch, 1, picks));
  // A GPU reads zeros at an index that is out of range, which here would fall in a neighbouring run.
  const isInRange = LogicalAnd(GreaterEqual(picked, 0), Less(picked, length));
  const ids = SelectV2(isInRange, AddV2(starts, picked), -1);
  return Reshape(
    UnsortedSegmentSum(Reshape(g, vector(batch, outer, picks, inner)), ids, Mul(runs, length)),
    shape,
  );
}

function batchDimsOf(attr: unknown, indices: Tensor): Int {
  const dims = Number(attr);
  return dims < 0 ? plus(dims, rankOf(indices)) : dims;
}

const gatherNd =
  (shapeOfTable: (table: Tensor) => Ints): Rule =>
  ({ inputs: [table, indices], grads: [g], attrs: { bad_indices_policy } }) => {
    const shape = shapeOfTable(table);
    if (bad_indices_policy) return [ScatterNd(int64(indices), g, int64(shape), { bad_indices_policy })];
    if (indices.rank !== null && indices.shape.at(-1) === 1)
      return [rows(g, Squeeze(indices, { squeeze_dims: [-1] }), shape)];
    return [ScatterNd(indices, g, indices.dtype === "int64" ? int64(shape) : shape)];
  };

const stitch: Rule = ({ inputs, grads: [g] }) => {
  const indices = inputs.slice(0, inputs.length / 2);
  return [...indices.map(() => null), ...indices.map((at) => () => GatherV2(g, at, 0))];
};

export const gathers = (): Rules => ({
  Gather: ({ inputs: [table, indices], grads: [g] }) => [rows(g, indices, shapeOf(table))],
  GatherV2: ({ inputs: [table, indices, axis], grads: [g], attrs }) => [
    ungather(g, indices, {
      shape: shapeOf(table),
      axis: axisOf(axis, rankOf(table)),
      batchDims: batchDimsOf(attrs.batch_dims, indices),
    }),
  ],
  ResourceGather: ({ inputs: [handle, indices], grads: [g], attrs }) => {
    const batchDims = batchDimsOf(attrs.batch_dims, indices);
    return [ungather(g, indices, { shape: variableShape(handle), axis: batchDims, batchDims })];
  },
  GatherNd: gatherNd(shapeOf),
  ResourceGatherNd: gatherNd(variableShape),

  DynamicPartition: ({ inputs: [x, partitions], grads, attrs: { num_partitions } }) => {
    const positions = reshapeLike(Range(0, sizeOf(partitions), 1, { Tidx: "int32" }), partitions);
    return [
      reshapeLike(DynamicStitch(DynamicPartition(positions, partitions, { num_partitions }), [...grads]), x),
    ];
  },
  DynamicStitch: stitch,
  ParallelDynamicStitch: stitch,
});
