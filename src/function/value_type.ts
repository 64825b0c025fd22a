import type { PartialShape } from "../../meta/op_def.ts";
import { endpointOf } from "../graph/endpoints.ts";
import type { HandleContents, TensorType } from "../tensor/backing.ts";
import { backingOf, partialShapeOf, type Tensor } from "../tensor/tensor.ts";

/** All that a trace knows of a tensor. */
export interface ValueType extends TensorType {
  readonly contents?: HandleContents | undefined;
}

export function typeOf(tensor: Tensor): ValueType {
  const contents = tensor.dtype === "resource" ? backingOf(tensor).contents : undefined;
  return { dtype: tensor.dtype, shape: partialShapeOf(tensor), contents };
}

/** Tells a new tensor what is known of it, which a call or a loop hides from TensorFlow. */
export function describe(tensor: Tensor, { shape, contents }: ValueType): Tensor {
  endpointOf(tensor)?.refineShape(shape);
  if (contents) backingOf(tensor).contents = contents;
  return tensor;
}

/** A shape as the TensorList ops take it. */
export function listShape(shape: PartialShape): readonly number[] | number {
  return shape ?? -1;
}
