/** The gradient of an op that only moves elements, found by moving their positions the same way. */
import { raw } from "../../../ops/raw.ts";
import type { Tensor } from "../../../tensor/tensor.ts";
import { reshapeLike } from "../steps.ts";

const { Range, Reshape, Size, UnsortedSegmentSum } = raw;

/** Each element's flat index, in its place. */
export function positionsIn(x: Tensor): Tensor {
  return reshapeLike(Range(0, Size(x), 1), x);
}

/** Sends each element of `g` to the position in `x` that `moved` names. A negative one is dropped. */
export function moveBack(g: Tensor, moved: Tensor, x: Tensor): Tensor {
  return reshapeLike(UnsortedSegmentSum(Reshape(g, [-1]), Reshape(moved, [-1]), Size(x)), x);
}
