/** Between ragged rows and padded ones. */

import { castTo } from "../../ops/cast.ts";
import { raw } from "../../ops/raw.ts";
import { specOf } from "../../tensor/composite.ts";
import { refuse } from "../define.ts";
import { axesOf, knownRank, tensorOf } from "../operands.ts";
import type { DType, Input, Size, Sizes, Tensor } from "../types.ts";
import { indexesOf } from "./checks.ts";
import { lengthsOf, rangeTo, scalarOf } from "./partitions.ts";
import type { RaggedTensor } from "./ragged_tensor.ts";
import { fillerOf, withShape } from "./sparse_tensor.ts";

/** The options of `RaggedTensor.toTensor`. */
export interface ToTensorOptions<D extends DType = DType> {
  /** What pads the rows: by default zero, or the empty string. */
  defaultValue?: Input<D>;
  shape?: readonly (Size | null)[] | Sizes;
}

export function boundsOf(x: RaggedTensor): Tensor {
  const { dtype } = x.rowSplits;
  const known = specOf(x).shape;
  const longest = x.nestedRowSplits.map((splits, i) =>
    raw.Maximum(lengthsOf(splits).max(), Math.max(known?.[i + 1] ?? 0, 0)),
  );
  return raw.ConcatV2([[x.nrows(), ...longest], raw.Shape(x.flatValues, { out_type: dtype }).slice("1:")], 0);
}

export function padded(x: RaggedTensor, { defaultValue, shape }: ToTensorOptions): Tensor {
  const own = specOf(x).shape;
  const asked: unknown = shape ?? own?.map(() => null) ?? -1;
  if (Array.isArray(asked) && own && asked.length !== own.length)
    refuse(`shape has ${asked.length} sizes, but the tensor has ${own.length} axes`);
  const sizes = Array.isArray(asked)
    ? asked.map((size, axis) => (size == null || size === -1 ? (own?.[axis] ?? -1) : size))
    : undefined;
  const target = sizes ? raw.Pack(sizes.map((size) => scalarOf(size, "int64"))) : scalarOf(asked, "int64");
  const dense = raw.RaggedTensorToTensor(
    target,
    x.flatValues,
    fillerOf(x.dtype, defaultValue),
    x.nestedRowSplits,
    {
      row_partition_types: x.nestedRowSplits.map(() => "ROW_SPLITS"),
    },
  );
  return withShape(dense, sizes?.map((size) => (typeof size === "object" ? -1 : Number(size))) ?? null);
}

/** The values in the rows of `x` up to `lengths`, or up to trailing `padding`, and how many each row keeps. */
export function trimmedRows(x: Tensor, lengths: unknown, padding: unknown): [Tensor, Tensor] {
  if (lengths != null && padding != null) refuse("give lengths or padding, not both");
  const columns = rangeTo(x.dim(1), "int64");
  let wanted: Tensor;
  if (lengths == null) {
    const isData = raw.Any(raw.NotEqual(x, tensorOf(padding, x.dtype)), axesOf(knownRank(x)).slice(2), {
      Tidx: "int32",
    });
    wanted = raw.SelectV2(isData, columns.add(1), 0).max(1);
  } else {
    wanted = castTo(indexesOf(lengths, "lengths", 1), "int64");
    const [found, rows] = [wanted.dim(0), x.dim(0)];
    if (typeof found === "number" && typeof rows === "number" && found !== rows)
      refuse(`there are ${found} lengths for ${rows} rows`);
  }
  const kept = raw.Minimum(raw.Maximum(wanted, 0), scalarOf(x.dim(1), "int64"));
  return [raw.GatherNd(x, raw.Where(raw.Less(columns, kept.expandDims(1)))), kept];
}
