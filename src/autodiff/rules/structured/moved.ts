/** The gradient of an op that only moves elements, found by moving their positions the same way. */
import { raw } from "../../../ops/raw.ts";
import type { Tensor } from "../../../tensor/tensor.ts";
import type { Lazy, Rule } from "../../rule.ts";
import { reshapeLike } from "../steps.ts";

const { Range, Reshape, Size, UnsortedSegmentSum } = raw;

/** A gradient for the input at `place` alone. */
export const only = (place: number, gradient: Lazy): Lazy[] => [
  ...new Array<null>(place).fill(null),
  gradient,
];

/** The transpose of the gradient of filling empty rows: values go to their places, and the filler to the rest. */
export const refill: Rule = ({ inputs: [places, filled], grads: [values, filler] }) => [
  null,
  raw.TensorScatterUpdate(raw.Fill(raw.Shape(filled), filler), Reshape(places, [-1, 1]), values),
];

/** Each element's flat index, in its place. */
export function positionsIn(x: Tensor): Tensor {
  return reshapeLike(Range(0, Size(x), 1), x);
}

/** Sends each element of `g` to the position in `x` that `moved` names. A negative one is dropped. */
export function moveBack(g: Tensor, moved: Tensor, x: Tensor): Tensor {
  return reshapeLike(UnsortedSegmentSum(Reshape(g, [-1]), Reshape(moved, [-1]), Size(x)), x);
}
