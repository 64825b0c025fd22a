import { int32 } from "../../graph/sizes.ts";
import { castTo } from "../../ops/cast.ts";
import { raw } from "../../ops/raw.ts";
import { define, oneOp } from "../define.ts";
import { integersOf, tensorOf } from "../operands.ts";
import type { Data, Indices, Like, NumericDType, Size } from "../types.ts";
import { divide } from "./binary.ts";

type Sorted = <X extends Data<NumericDType>>(data: X, segmentIds: Indices) => Like<X>;
type Unsorted = <X extends Data<NumericDType>>(data: X, segmentIds: Indices, numSegments: Size) => Like<X>;

/** The sum of the rows with each id. The ids must be in order. */
export const segmentSum: Sorted = oneOp("math.segmentSum", raw.SegmentSum, 2);
/** The mean of the rows with each id. The ids must be in order. */
export const segmentMean: Sorted = oneOp("math.segmentMean", raw.SegmentMean, 2);
/** The product of the rows with each id. The ids must be in order. */
export const segmentProd: Sorted = oneOp("math.segmentProd", raw.SegmentProd, 2);
/** The greatest of the rows with each id. The ids must be in order. */
export const segmentMax: Sorted = oneOp("math.segmentMax", raw.SegmentMax, 2);
/** The least of the rows with each id. The ids must be in order. */
export const segmentMin: Sorted = oneOp("math.segmentMin", raw.SegmentMin, 2);

/** The sum of the rows with each id, or 0 if there are none. A negative id is left out. */
export const unsortedSegmentSum: Unsorted = oneOp("math.unsortedSegmentSum", raw.UnsortedSegmentSum, 3);
/** The product of the rows with each id, or 1 if there are none. A negative id is left out. */
export const unsortedSegmentProd: Unsorted = oneOp("math.unsortedSegmentProd", raw.UnsortedSegmentProd, 3);
/** The greatest of the rows with each id, or the dtype's lowest if there are none. A negative id is left out. */
export const unsortedSegmentMax: Unsorted = oneOp("math.unsortedSegmentMax", raw.UnsortedSegmentMax, 3);
/** The least of the rows with each id, or the dtype's highest if there are none. A negative id is left out. */
export const unsortedSegmentMin: Unsorted = oneOp("math.unsortedSegmentMin", raw.UnsortedSegmentMin, 3);

/** The mean of the rows with each id, or 0 if there are none. A negative id is left out. */
export const unsortedSegmentMean: Unsorted = define<typeof unsortedSegmentMean>(
  "math.unsortedSegmentMean",
  (data, segmentIds, numSegments) => {
    const [x, ids] = [tensorOf(data), integersOf(segmentIds)];
    const sums = raw.UnsortedSegmentSum(x, ids, numSegments);
    const counts = raw.Maximum(raw.UnsortedSegmentSum(raw.OnesLike(int32(ids)), ids, numSegments), 1);
    const trailing = raw.Fill([raw.Sub(raw.Rank(x), raw.Rank(ids))], 1, { T: "int32" });
    return divide(sums, castTo(raw.Reshape(counts, raw.ConcatV2([[counts.dim(0)], trailing], 0)), x.dtype));
  },
);
