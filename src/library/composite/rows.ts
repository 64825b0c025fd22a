/** Steps on the rows of tensors that may be ragged. They are for use inside a `tidy`, and check nothing. */
import { dimsOf, type Int, minus, times } from "../../graph/sizes.ts";
import { castTo } from "../../ops/cast.ts";
import { raw } from "../../ops/raw.ts";
import { assemble, Composite, partsOf, specOf } from "../../tensor/composite.ts";
import { partialShapeOf } from "../../tensor/tensor.ts";
import { knownRank, tensorOf } from "../operands.ts";
import type { DType, IndexDType, Tensor } from "../types.ts";
import { uniformSplits } from "./partitions.ts";
import type { MaybeRagged, RaggedTensor } from "./ragged_tensor.ts";

/** The class is built on this file, which so cannot name it. */
export const isRagged = (x: unknown): x is RaggedTensor => x instanceof Composite && "rowSplits" in x;

/**
 * The ragged tensor that owns these very tensors. `rowLength` is the length that every row is known to have.
 * Nested splits come to share a dtype.
 */
export function raggedOf(values: MaybeRagged, splits: Tensor, rowLength = -1): RaggedTensor {
  const [flat, ...inner] = isRagged(values) ? partsOf(values) : [values];
  const outer = castTo(splits, inner[0]?.dtype ?? splits.dtype);
  const innerShape = isRagged(values) ? specOf(values).shape : partialShapeOf(values);
  const spec = {
    kind: "ragged",
    dtype: values.dtype,
    shape: innerShape && [-1, rowLength, ...innerShape.slice(1)],
    raggedRank: inner.length + 1,
    rowSplitsDtype: outer.dtype as IndexDType,
  } as const;
  return assemble(spec, [flat!, outer, ...inner]) as RaggedTensor;
}

/** An argument as a new reference. */
export function maybeRaggedOf(value: unknown, dtype?: DType): MaybeRagged {
  if (isRagged(value)) return withFlat(value, tensorOf(value.flatValues));
  return tensorOf(value, dtype);
}

export const flatValuesOf = (x: MaybeRagged): Tensor => (isRagged(x) ? flatValuesOf(x.values) : x);
export const raggedRankOf = (x: MaybeRagged): number => (isRagged(x) ? x.raggedRank : 0);
export const rankOf = (x: MaybeRagged): number => raggedRankOf(x) + knownRank(flatValuesOf(x));
export const rowCountOf = (x: MaybeRagged): Int => (isRagged(x) ? minus(x.rowSplits.dim(0), 1) : x.dim(0));

/** The dtype for the row splits of a result: int32 only if that of every ragged operand is. */
export function splitsDtypeOf(...operands: MaybeRagged[]): IndexDType {
  const dtypes = operands.flatMap((x) => (isRagged(x) ? [x.rowSplits.dtype] : []));
  return dtypes.length > 0 && !dtypes.includes("int64") ? "int32" : "int64";
}

/** The rows of `x` around `values`, which the result takes as they are. */
export function withInner(x: RaggedTensor, values: MaybeRagged): RaggedTensor {
  return raggedOf(values, tensorOf(x.rowSplits), specOf(x).shape?.[1]);
}

/** All the nesting of `x`, which may be none, around `values`. */
export function withFlat(x: MaybeRagged, values: MaybeRagged): MaybeRagged {
  return isRagged(x) ? withInner(x, withFlat(x.values, values)) : values;
}

/** `x` with row splits for at least this many axes. */
export function withRaggedRank(
  x: MaybeRagged,
  raggedRank: number,
  dtype: IndexDType = splitsDtypeOf(x),
): MaybeRagged {
  if (raggedRank <= 0) return x;
  if (isRagged(x)) return withInner(x, withRaggedRank(x.values, raggedRank - 1, dtype));
  const inner = withRaggedRank(mergeAxes(x, 0, 1), raggedRank - 1, dtype);
  return raggedOf(inner, uniformSplits(x.dim(0), x.dim(1), dtype), x.shape[1]);
}

export function mergeAxes(x: MaybeRagged, outer: number, inner: number): MaybeRagged {
  if (outer === inner) return maybeRaggedOf(x);
  if (!isRagged(x)) {
    knownRank(x);
    const dims = dimsOf(x);
    return raw.Reshape(x, [
      ...dims.slice(0, outer),
      dims.slice(outer, inner + 1).reduce(times),
      ...dims.slice(inner + 1),
    ]);
  }
  if (outer === 0) return mergeAxes(x.values, 0, inner - 1);
  if (outer > 1) return withInner(x, mergeAxes(x.values, outer - 1, inner - 1));
  const rows = withRaggedRank(x.values, 1, x.rowSplits.dtype) as RaggedTensor;
  return mergeAxes(raggedOf(rows.values, raw.GatherV2(rows.rowSplits, x.rowSplits, 0)), 1, inner - 1);
}

/** The rows of `x` at `indices`, which is a vector. */
export function gatherRows(x: MaybeRagged, indices: unknown): MaybeRagged {
  if (!isRagged(x)) return raw.GatherV2(x, indices, 0);
  const [starts, limits] = [x.rowStarts(), x.rowLimits()].map((ends) => raw.GatherV2(ends, indices, 0));
  const [splits, positions] = raw.RaggedRange(starts, limits, 1, { Tsplits: x.rowSplits.dtype });
  return raggedOf(gatherRows(x.values, positions), splits, specOf(x).shape?.[1]);
}
