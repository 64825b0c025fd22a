/** Rows of a table, picked by id. */
import { dimsOf, join, rowShape, shapeOf } from "../../graph/sizes.ts";
import { raw } from "../../ops/raw.ts";
import { holdsOperand, Operand } from "../../tensor/operand.ts";
import { clipByNorm } from "../array/mod.ts";
import { RaggedTensor } from "../composite/ragged_tensor.ts";
import { SparseTensor } from "../composite/sparse_tensor.ts";
import { define, refuse } from "../define.ts";
import { axesOf, integersOf, knownRank, oneOf, tensorOf } from "../operands.ts";
import { positions } from "../signal/lengths.ts";
import type { DType, FloatDType, IndexDType, Input, Tensor } from "../types.ts";
import { inDType, widened } from "./precision.ts";

/** One table, or its shards. Each holds the rows that follow those of the one before. */
export type EmbeddingTable<D extends DType> = Input<D> | readonly Operand<D>[];

/** Options of `embeddingLookup`. */
export interface EmbeddingLookupOptions {
  /** A row whose L2 norm is greater is scaled down to this. */
  maxNorm?: number | Operand<FloatDType> | null;
}

/** Options of `embeddingLookupSparse`. */
export interface SparseLookupOptions extends EmbeddingLookupOptions {
  /** Divides the weighted sum by nothing, by the sum of the weights (the default) or by their L2 norm. */
  combiner?: "sum" | "mean" | "sqrtn" | null;
  /** Skips the search for repeated ids. The result is the same. */
  allowFastLookup?: boolean;
}

function fromShards(given: unknown[], ids: Tensor): Tensor {
  const shards = given.map((shard) => (shard instanceof Operand ? shard : tensorOf(shard)));
  const flat = ids.flatten();
  const starts = integersOf(shards.map((shard) => shard.dim(0)))
    .cumsum(0, { exclusive: true })
    .cast(ids.dtype);
  const shardOf = raw.GreaterEqual(flat.expandDims(1), starts.slice("1:")).cast("int32").sum(1);
  const divide = (x: Tensor) => raw.DynamicPartition(x, shardOf, { num_partitions: shards.length });
  const parts = divide(flat.sub(raw.GatherV2(starts, shardOf, 0))).map((own, i) =>
    raw.GatherV2(shards[i], own, 0),
  );
  const rows = raw.DynamicStitch(divide(positions(flat.dim(0), "int32")), parts);
  return raw.Reshape(rows, join(shapeOf(ids), rowShape(parts[0]!)));
}

function rowsAt(table: unknown, ids: Tensor, maxNorm: EmbeddingLookupOptions["maxNorm"]): Tensor {
  const rows = holdsOperand(table)
    ? fromShards(table, ids)
    : raw.GatherV2(table instanceof Operand ? table : tensorOf(table), ids, 0);
  if (maxNorm == null) return rows;
  return clipByNorm(rows, maxNorm, { axes: axesOf(knownRank(rows)).slice(knownRank(ids, "ids")) });
}

/** The row of `params` for each id. Ragged ids give ragged rows. */
export const embeddingLookup: {
  <D extends DType = "float32">(
    params: EmbeddingTable<D>,
    ids: RaggedTensor<IndexDType>,
    options?: EmbeddingLookupOptions,
  ): RaggedTensor<D>;
  <D extends DType = "float32">(
    params: EmbeddingTable<D>,
    ids: Input<IndexDType>,
    options?: EmbeddingLookupOptions,
  ): Tensor<D>;
} = define<typeof embeddingLookup>(
  "nn.embeddingLookup",
  ["maxNorm"],
  (params: unknown, ids: unknown, { maxNorm }: EmbeddingLookupOptions = {}) =>
    ids instanceof RaggedTensor
      ? ids.withFlatValues(rowsAt(params, ids.flatValues, maxNorm))
      : rowsAt(params, integersOf(ids), maxNorm),
);

type Bags<D extends DType> = SparseTensor<D> | RaggedTensor<D>;

function entriesOf(bags: unknown, name: string): [rows: Tensor, values: Tensor] {
  if (bags instanceof SparseTensor) return [bags.indices.slice(":, 0"), bags.values];
  if (bags instanceof RaggedTensor) return [bags.valueRowids(), bags.flatValues];
  return refuse(`${name} must be a SparseTensor or a RaggedTensor`);
}

/** For each row of `spIds`, its ids' embeddings combined into one. Null weights are all 1. */
export const embeddingLookupSparse: <D extends DType = "float32">(
  params: EmbeddingTable<D>,
  spIds: Bags<IndexDType>,
  spWeights: Bags<DType> | null,
  options?: SparseLookupOptions,
) => Tensor<D> = define<typeof embeddingLookupSparse>(
  "nn.embeddingLookupSparse",
  ["combiner", "maxNorm", "allowFastLookup"],
  (params, spIds, spWeights, { combiner, maxNorm, allowFastLookup } = {}) => {
    const how = oneOf("combiner", combiner ?? "mean", ["sum", "mean", "sqrtn"]);
    const [bags, ids] = entriesOf(spIds, "spIds");
    const [distinct, places] = allowFastLookup ? [ids] : raw.Unique(ids);
    const found = rowsAt(params, distinct, maxNorm);
    const rows = widened(places ? raw.GatherV2(found, places, 0) : found);
    const given = spWeights === null ? raw.OnesLike(ids) : entriesOf(spWeights, "spWeights")[1];
    const weights = raw.Reshape(inDType(given, rows.dtype), [ids.dim(0), ...dimsOf(rows).slice(1).fill(1)]);
    const sum = raw.SegmentSum(rows.mul(weights), bags);
    if (how === "sum") return inDType(sum, found.dtype);
    const total =
      how === "mean" ? raw.SegmentSum(weights, bags) : raw.SegmentSum(weights.square(), bags).sqrt();
    return inDType(raw.DivNoNan(sum, total), found.dtype);
  },
);
