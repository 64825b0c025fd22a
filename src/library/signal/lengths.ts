/** What the signal functions do to an axis. */
import { dimsOf, type Int, larger, minus } from "../../graph/sizes.ts";
import { raw } from "../../ops/raw.ts";
import { withShape } from "../composite/sparse_tensor.ts";
import { knownRank } from "../operands.ts";
import type { DType, Tensor } from "../types.ts";

/** 0, 1, and so on up to `count`. */
export function positions(count: Int, dtype: DType = "float64"): Tensor {
  const whole = raw.Range(0, count, 1, { Tidx: "int32" });
  return dtype === "int32" ? whole : whole.cast(dtype);
}

/** Cuts the last axes down to these lengths, or pads their ends with zeros or `filler`. */
export function withLengths(x: Tensor, lengths: Int[], filler?: unknown): Tensor {
  const sizes = dimsOf(x);
  const outer = knownRank(x) - lengths.length;
  const wanted = [...sizes.slice(0, outer), ...lengths];
  const missing = sizes.map((size, axis) => (axis < outer ? 0 : larger(minus(wanted[axis]!, size), 0)));
  const paddings = missing.map((count) => [0, count]);
  const long = missing.every((count) => count === 0)
    ? x
    : filler === undefined
      ? raw.Pad(x, paddings)
      : raw.PadV2(x, paddings, filler);
  if (lengths.every((length, i) => length === long.shape[outer + i])) return long;
  const cut = raw.Slice(
    long,
    wanted.map(() => 0),
    wanted,
  );
  return withShape(
    cut,
    wanted.map((size) => (typeof size === "number" ? size : -1)),
  );
}
