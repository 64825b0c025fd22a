/** The ways to cut values into rows, with their checks. They are for use inside a `tidy`. */
import type { Int } from "../../graph/sizes.ts";
import { castTo } from "../../ops/cast.ts";
import { raw } from "../../ops/raw.ts";
import { refuse } from "../define.ts";
import { checkRank, tensorOf } from "../operands.ts";
import type { DType, IndexDType, Input, Size, Sizes, Tensor } from "../types.ts";
import { checkRowIds, checkSplits, ensure, indexesOf } from "./checks.ts";
import { scalarOf, splitsOfLengths, splitsOfRowIds, uniformSplits } from "./partitions.ts";
import { trimmedRows } from "./ragged_dense.ts";
import type { MaybeRagged, RaggedTensor } from "./ragged_tensor.ts";
import {
  flatValuesOf,
  isRagged,
  maybeRaggedOf,
  raggedOf,
  rowCountOf,
  splitsDtypeOf,
  withFlat,
  withRaggedRank,
} from "./rows.ts";
import { SparseTensor } from "./sparse_tensor.ts";

/** The options of `RaggedTensor.fromTensor`. */
export interface FromTensorOptions<D extends DType = DType> {
  lengths?: Sizes;
  padding?: Input<D>;
  raggedRank?: number;
  rowSplitsDtype?: IndexDType;
}

/** `splitsFor` is given the number of values. */
export function cutIntoRows(values: unknown, splitsFor: (count: Int) => Tensor): RaggedTensor {
  const inner = maybeRaggedOf(values);
  if (!isRagged(inner)) checkRank(inner, "values", 1, Infinity);
  const count = rowCountOf(inner);
  const splits = splitsFor(count);
  checkSplits(splits, count);
  return raggedOf(inner, splits);
}

export function byRowIds(values: unknown, rowIds: unknown, rows: unknown): RaggedTensor {
  const ids = indexesOf(rowIds, "valueRowids", 1);
  checkRowIds(ids, rows);
  return cutIntoRows(values, () => splitsOfRowIds(ids, rows));
}

export function byUniformLength(values: unknown, rowLength: Size, nrows: Size | undefined): RaggedTensor {
  const inner = maybeRaggedOf(values);
  const length = scalarOf(rowLength, "int32");
  const rows = nrows ?? raw.FloorDiv(scalarOf(rowCountOf(inner), "int32"), raw.Maximum(length, 1));
  const splits = uniformSplits(scalarOf(rows, "int32"), length, splitsDtypeOf(inner));
  checkSplits(splits, rowCountOf(inner));
  return raggedOf(inner, splits, typeof rowLength === "object" ? -1 : Number(rowLength));
}

export function rowsOfDense(tensor: unknown, options: FromTensorOptions): MaybeRagged {
  const { raggedRank = 1, rowSplitsDtype = "int64", lengths, padding } = options;
  const x = tensorOf(tensor);
  if (!(raggedRank >= 1)) refuse(`raggedRank must be at least 1, not ${raggedRank}`);
  checkRank(x, "the tensor", raggedRank + 1, Infinity);
  if (lengths == null && padding == null) return withRaggedRank(x, raggedRank, rowSplitsDtype);
  const outer = withRaggedRank(x, raggedRank - 1, rowSplitsDtype);
  const [values, kept] = trimmedRows(flatValuesOf(outer), lengths, padding);
  return withFlat(outer, raggedOf(values, splitsOfLengths(castTo(kept, rowSplitsDtype))));
}

export function rowsOfSparse(sparse: unknown): RaggedTensor {
  if (!(sparse instanceof SparseTensor) || (sparse.rank ?? 2) !== 2) refuse("it takes a sparse matrix");
  const [ids, columns] = raw.Unpack(sparse.indices, { num: 2, axis: 1 });
  const x = byRowIds(sparse.values, ids, sparse.denseShape.slice("0"));
  const expected = x.toSparse().indices.slice(":, 1");
  ensure(raw.Equal(columns, expected), "the elements of each row must be at its start, with no gaps");
  return x;
}
