import { dimsOf, shapeOf, sizeOf, times } from "../../graph/sizes.ts";
import { castTo } from "../../ops/cast.ts";
import type { SortOptions } from "../../ops/method_types.ts";
import { raw } from "../../ops/raw.ts";
import type { Outputs } from "../../ops/types.ts";
import { define, defineDirect } from "../define.ts";
import { alongLastAxis } from "../last_axis.ts";
import { checkRank, isInteger, oneOf, tensorOf, tensorsOf } from "../operands.ts";
import type { Data, IndexDType, Like, RealDType, Size, Tensor } from "../types.ts";

/** Sorts along one axis with `TopKV2`, which keeps equals in their order. Gives the values or the indices. */
function sorted(
  values: unknown,
  { axis = -1, direction = "ASCENDING" }: SortOptions,
  wanted: "values" | "indices",
): Tensor {
  const x = tensorOf(values);
  checkRank(x, "the input", 1, Infinity);
  const ascends = oneOf("direction", direction, ["ASCENDING", "DESCENDING"]) === "ASCENDING";
  // Negating an integer can overflow. Inverting its bits reverses the order too.
  const flip = (y: Tensor) => (!ascends ? y : isInteger(y.dtype) ? raw.Invert(y) : raw.Neg(y));
  return alongLastAxis(x, axis, (rows) => {
    const top = raw.TopKV2(flip(rows), rows.dim(-1));
    return wanted === "values" ? flip(top[0]) : top[1];
  });
}

/** Sorts along an axis. */
export const sort: <X extends Data<RealDType>>(values: X, options?: SortOptions) => Like<X> = define<
  typeof sort
>("sort", ["axis", "direction"], (values, options = {}) => sorted(values, options, "values"));

/** The indices that would sort along an axis. Equals keep their order, whatever `stable` says. */
export const argsort: (
  values: Data<RealDType>,
  options?: SortOptions & { stable?: boolean },
) => Tensor<"int32"> = define<typeof argsort>(
  "argsort",
  ["axis", "direction", "stable"],
  (values, options = {}) => sorted(values, options, "indices"),
);

/** Where each value would go in its sorted row: before its equals, or with `side: "right"` after them. */
export const searchsorted: <D extends IndexDType = "int32">(
  sortedSequence: Data,
  values: Data,
  options?: { side?: "left" | "right"; outType?: D },
) => Tensor<D> = define<typeof searchsorted>(
  "searchsorted",
  ["side", "outType"],
  (sortedSequence, values, { side = "left", outType } = {}) => {
    const search = oneOf("side", side, ["left", "right"]) === "left" ? raw.LowerBound : raw.UpperBound;
    const [sequence, wanted] = tensorsOf([sortedSequence, values]);
    checkRank(sequence, "sortedSequence", 1, Infinity);
    const rows = sequence.rank === null ? -1 : dimsOf(sequence).slice(0, -1).reduce(times, 1);
    const perRow = rows === 1 ? sizeOf(wanted) : wanted.dim(-1);
    const places = search(
      raw.Reshape(sequence, [rows, sequence.dim(-1)]),
      raw.Reshape(wanted, [rows, perRow]),
      { out_type: outType },
    );
    return raw.Reshape(places, shapeOf(wanted));
  },
);

/** The distinct elements of a vector in the order of first sight, and the index among them of each element. */
export const unique: <X extends Data, I extends IndexDType = "int32">(
  x: X,
  options?: { outIdx?: I },
) => Outputs<[Like<X>, Tensor<I>], { y: Like<X>; idx: Tensor<I> }> = defineDirect<typeof unique>(
  "unique",
  ["outIdx"],
  (x, { outIdx } = {}) => raw.Unique(x, { out_idx: outIdx }),
);

/** As `unique`, and then how often each occurs. */
export const uniqueWithCounts: <X extends Data, I extends IndexDType = "int32">(
  x: X,
  options?: { outIdx?: I },
) => Outputs<[Like<X>, Tensor<I>, Tensor<I>], { y: Like<X>; idx: Tensor<I>; count: Tensor<I> }> =
  defineDirect<typeof uniqueWithCounts>("uniqueWithCounts", ["outIdx"], (x, { outIdx } = {}) =>
    raw.UniqueWithCounts(x, { out_idx: outIdx }),
  );

/** How many values fall in each of `nbins` equal bins, by default 100. Those outside the range count in its end bins. */
export const histogramFixedWidth: <D extends IndexDType = "int32">(
  values: Data<RealDType>,
  valueRange: Data<RealDType>,
  options?: { nbins?: Size; dtype?: D },
) => Tensor<D> = define<typeof histogramFixedWidth>(
  "histogramFixedWidth",
  ["nbins", "dtype"],
  (values, valueRange, { nbins = 100, dtype = "int32" } = {}) =>
    castTo(raw.HistogramFixedWidth(values, valueRange, nbins), dtype),
);
