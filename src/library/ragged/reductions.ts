/** The ragged forms of the reductions. */
import { castTo } from "../../ops/cast.ts";
import { raw } from "../../ops/raw.ts";
import { tidy } from "../../tensor/scope.ts";
import type { MaybeRagged, RaggedTensor } from "../composite/ragged_tensor.ts";
import { flatValuesOf, withFlat } from "../composite/rows.ts";
import { refuse } from "../define.ts";
import { axesOf, isInteger, knownRank } from "../operands.ts";
import type { DType, Tensor } from "../types.ts";
import { reduceRagged } from "./dispatch.ts";

type Op = (...args: unknown[]) => Tensor;

const SEGMENT_OPS = new Map<unknown, Op>([
  [raw.Sum, raw.UnsortedSegmentSum],
  [raw.Prod, raw.UnsortedSegmentProd],
  [raw.Max, raw.UnsortedSegmentMax],
  [raw.Min, raw.UnsortedSegmentMin],
]);

/** What the reduction `op`, such as `raw.Sum`, gives along the axes of a ragged tensor. */
export function raggedReduction(
  op: unknown,
  x: RaggedTensor,
  options: { axis?: unknown; keepdims?: boolean | null },
): MaybeRagged {
  const reduce = (by: unknown, values: Tensor) => {
    const segments = SEGMENT_OPS.get(by) ?? refuse("it takes no ragged tensor. Convert it with toTensor()");
    const dense = (y: Tensor, axis?: number) => (by as Op)(y, axis ?? axesOf(knownRank(y)));
    return reduceRagged(withFlat(x, values) as RaggedTensor, { dense, segments }, options);
  };
  const as = (y: MaybeRagged, dtype: DType) => withFlat(y, castTo(flatValuesOf(y), dtype));
  return tidy(() => {
    const values = x.flatValues;
    if (op === raw.All || op === raw.Any) {
      if (x.dtype !== "bool") refuse(`the input must be bool, not ${x.dtype}`);
      return as(reduce(op === raw.All ? raw.Prod : raw.Sum, castTo(values, "int32")), "bool");
    }
    if (op !== raw.Mean) return reduce(op, values);
    const floats = isInteger(x.dtype) ? castTo(values, "float64") : values;
    const [sums, counts] = [floats, raw.OnesLike(floats)].map((each) => reduce(raw.Sum, each));
    return withFlat(sums!, raw.RealDiv(flatValuesOf(sums!), flatValuesOf(counts!)));
  });
}
