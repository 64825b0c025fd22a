import { checkOptions } from "../../base/options.ts";
import { int32, shapeOf } from "../../graph/sizes.ts";
import { castTo } from "../../ops/cast.ts";
import { raw } from "../../ops/raw.ts";
import type { List } from "../../ops/types.ts";
import { isRecord } from "../../tensor/structure.ts";
import type { RaggedTensor } from "../composite/ragged_tensor.ts";
import { isRagged, withFlat } from "../composite/rows.ts";
import { define, defineVariadic, refuse } from "../define.ts";
import { divide } from "../math/binary.ts";
import { reduceMax } from "../math/reductions.ts";
import { axisIn, integersOf, isInteger, knownRank, oneOf, tensorsOf } from "../operands.ts";
import type {
  Data,
  DType,
  Indices,
  Input,
  Like,
  NumericDType,
  Quotient,
  RealDType,
  Size,
  Sizes,
  Tensor,
} from "../types.ts";

/** An identity matrix, or one for each place in `batchShape`. */
export const eye: <D extends DType = "float32">(
  numRows: Size,
  options?: { numColumns?: Size | null; batchShape?: Sizes | null; dtype?: D },
) => Tensor<D> = define<typeof eye>(
  "eye",
  ["numColumns", "batchShape", "dtype"],
  (numRows, { numColumns, batchShape, dtype = "float32" } = {}) => {
    const [rows, columns] = [numRows, numColumns ?? numRows].map((size) => raw.Range(0, size, 1));
    const matrix = castTo(raw.Equal(raw.ExpandDims(int32(rows!), 1), int32(columns!)), dtype);
    return batchShape
      ? raw.BroadcastTo(matrix, raw.ConcatV2([int32(integersOf(batchShape)), shapeOf(matrix)], 0))
      : matrix;
  },
);

/** `num` evenly spaced values from `start` to `stop`, both included, along a new `axis`. */
export const linspace: <X extends Data<NumericDType>, Y extends Data<NumericDType>>(
  start: X,
  stop: Y,
  num: Size,
  options?: { axis?: number },
) => Tensor<Quotient<Like<X, Y>["dtype"]>> = define<typeof linspace>(
  "linspace",
  ["axis"],
  (start, stop, num, { axis = 0 } = {}) => {
    const ends = tensorsOf([start, stop]).map((end) => (isInteger(end.dtype) ? divide(end, 1) : end));
    const span = raw.ExpandDims(raw.Sub(ends[1], ends[0]), axis);
    const [first, last] = ends.map((end) =>
      raw.ExpandDims(raw.AddV2(end, raw.ZerosLike(raw.Squeeze(span, { squeeze_dims: [axis] }))), axis),
    );
    const rank = knownRank(span, "start and stop");
    const count = int32(integersOf(num));
    const along = new Array(rank).fill(1).with(axisIn(axis, rank), -1);
    const index = raw.Reshape(raw.Range(0, count, 1), along);
    const steps = raw.Maximum(raw.Sub(count, 1), 1);
    const between = raw.AddV2(
      first,
      raw.Mul(raw.RealDiv(span, castTo(steps, span.dtype)), castTo(index, span.dtype)),
    );
    // Rounding must not move either end.
    return raw.SelectV2(raw.Equal(index, 0), first, raw.SelectV2(raw.Equal(index, steps), last, between));
  },
);

/** The coordinates of a grid, one tensor for each vector. With `indexing: "xy"`, the default, the first two axes swap. */
export const meshgrid: <X extends Data>(
  ...args: X[] | [...X[], { indexing?: "xy" | "ij" }]
) => List<Like<X>["dtype"]> = defineVariadic<typeof meshgrid>("meshgrid", (...args) => {
  const options = (isRecord(args.at(-1)) || args.at(-1) === undefined ? args.pop() : undefined) ?? {};
  checkOptions("run tf.meshgrid", options, ["indexing"]);
  const swaps =
    oneOf("indexing", (options as { indexing?: string }).indexing ?? "xy", ["xy", "ij"]) === "xy" &&
    args.length > 1;
  const vectors = tensorsOf(args).map((x) => raw.Reshape(x, [-1]));
  const placeOf = (i: number) => (swaps && i < 2 ? 1 - i : i);
  const grid = vectors.map((_, axis) => vectors[placeOf(axis)]!.dim(0));
  return vectors.map((x, i) =>
    raw.BroadcastTo(
      raw.Reshape(
        x,
        grid.map((size, axis) => (axis === placeOf(i) ? size : 1)),
      ),
      grid,
    ),
  );
});

/** The options of `oneHot`. */
export interface OneHotOptions<D extends DType = DType> {
  /** By default 1. */
  onValue?: Input<D> | null;
  /** By default 0. */
  offValue?: Input<D> | null;
  /** Where the new axis goes. By default, last. */
  axis?: number | null;
  /** By default that of the values, or else float32. */
  dtype?: D | null;
}

interface OneHot {
  <D extends DType = "float32">(
    indices: RaggedTensor,
    depth: Size,
    options?: OneHotOptions<D>,
  ): RaggedTensor<D>;
  <D extends DType = "float32">(indices: Indices, depth: Size, options?: OneHotOptions<D>): Tensor<D>;
}

/** A row of `depth` for each index, which is on at that index alone. An index outside the row is on nowhere. */
export const oneHot: OneHot = define<OneHot>(
  "oneHot",
  ["onValue", "offValue", "axis", "dtype"],
  (indices: unknown, depth, { onValue, offValue, axis, dtype } = {}) => {
    if (isRagged(indices)) {
      if ((axis ?? -1) !== -1) refuse("for ragged indices the new axis goes last");
      return withFlat(indices, oneHot(indices.flatValues as Indices, depth, { onValue, offValue, dtype }));
    }
    const given = [onValue, offValue].filter((value) => value !== undefined && value !== null);
    const T = dtype ?? tensorsOf(given)[0]?.dtype ?? "float32";
    const ids = integersOf(indices);
    const at =
      axis === undefined || axis === null || axis === -1 ? -1 : axisIn(axis, knownRank(ids, "indices") + 1);
    const wide = ["int16", "uint16", "uint32", "uint64"].includes(ids.dtype) ? castTo(ids, "int64") : ids;
    return raw.OneHot(wide, depth, onValue ?? 1, offValue ?? (T === "string" ? "" : 0), { axis: at, T });
  },
);

/** A row for each length, which is true in that many first places. By default, rows are as long as the longest. */
export const sequenceMask: <D extends DType = "bool">(
  lengths: Data<RealDType>,
  options?: { maxlen?: Size | null; dtype?: D },
) => Tensor<D> = define<typeof sequenceMask>(
  "sequenceMask",
  ["maxlen", "dtype"],
  (lengths, { maxlen, dtype = "bool" } = {}) => {
    const counts = castTo(integersOf(lengths), "int64");
    const width = castTo(integersOf(maxlen ?? raw.Maximum(reduceMax(counts), 0)), "int64");
    return castTo(raw.Less(raw.Range(0, width, 1), raw.ExpandDims(counts, -1)), dtype);
  },
);
