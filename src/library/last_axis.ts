import { raw } from "../ops/raw.ts";
import type { Operand } from "../tensor/operand.ts";
import type { Tensor } from "../tensor/tensor.ts";
import { axesOf, axisOf, knownRank } from "./operands.ts";

/** Applies a function of the last axis along another, by swapping the two and back. */
export function alongLastAxis<X extends Operand>(
  x: X,
  axis: number,
  apply: (rows: X | Tensor) => Tensor,
): Tensor {
  if (axis === -1) return apply(x);
  const at = axisOf(x, axis);
  const rank = knownRank(x);
  if (at === rank - 1) return apply(x);
  const order = axesOf(rank)
    .with(at, rank - 1)
    .with(-1, at);
  return raw.Transpose(apply(raw.Transpose(x, order)), order);
}
