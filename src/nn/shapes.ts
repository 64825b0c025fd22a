/** Shapes whose sizes may be unknown while tracing. Call these inside a `tidy`. */
import { raw } from "../ops/raw.ts";
import { partialShapeOf, type Tensor } from "../tensor/tensor.ts";

/** A number where it is known, and else a scalar that is computed as the function runs. */
export type Size = number | Tensor;

/** -1 where it is unknown. */
export function staticSize(x: Tensor, axis: number): number {
  return partialShapeOf(x)?.at(axis) ?? -1;
}

export function sizeAt(x: Tensor, axis: number): Size {
  const size = staticSize(x, axis);
  return size >= 0 ? size : raw.StridedSlice(raw.Shape(x), [axis], [axis + 1], [1], { shrink_axis_mask: 1 });
}

export function sizesOf(x: Tensor): Size[] {
  return Array.from(x.shape.keys(), (axis) => sizeAt(x, axis));
}

/** Sizes as an op's shape input. Shape inference sees the known ones through the Pack. */
export function shapeFrom(sizes: Size[]): Size[] | Tensor {
  return sizes.every((size) => typeof size === "number") ? sizes : raw.Pack(sizes);
}
