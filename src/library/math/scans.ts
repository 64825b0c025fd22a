import { raw } from "../../ops/raw.ts";
import { defineDirect } from "../define.ts";
import type { Data, Like, NumericDType, Size, Tensor } from "../types.ts";

/** The options of `cumsum` and the like. */
export interface ScanOptions {
  /** By default 0. */
  axis?: Size;
  /** Leaves each element out of its own total. */
  exclusive?: boolean;
  /** Runs from the end. */
  reverse?: boolean;
}

type Scan = <X extends Data<NumericDType>>(x: X, options?: ScanOptions) => Like<X>;

const scan = (name: string, op: (x: unknown, axis: unknown, attrs: object) => Tensor): Scan =>
  defineDirect<Scan>(name, ["axis", "exclusive", "reverse"], (x, { axis = 0, exclusive, reverse } = {}) =>
    op(x, axis, { exclusive, reverse }),
  );

/** Running sums. */
export const cumsum: Scan = scan("math.cumsum", raw.Cumsum);
/** Running products. */
export const cumprod: Scan = scan("math.cumprod", raw.Cumprod);
/** `log(cumsum(exp(x)))`, computed without overflow. */
export const cumulativeLogsumexp: Scan = scan("math.cumulativeLogsumexp", raw.CumulativeLogsumexp);
