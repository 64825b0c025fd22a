/** Pieces of messages that both halves of a SavedModel use. */
import { DTYPES } from "../../../meta/dtypes.ts";
import type { Init, TensorShapeProto } from "../../../meta/protos/mod.ts";
import { shapeProto } from "../../graphdef/shapes.ts";
import type { TensorType } from "../../tensor/backing.ts";

export function typeFields({ dtype, shape }: TensorType): { dtype: number; shape: Init<TensorShapeProto> } {
  return {
    dtype: DTYPES[dtype].code,
    shape: shapeProto(shape),
  };
}
