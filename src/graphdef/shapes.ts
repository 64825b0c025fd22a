/** Shapes to and from decoded TensorShapeProtos. */
import type { PartialShape } from "../../meta/op_def.ts";
import { create, type TensorShapeProto } from "../../meta/protos/mod.ts";

/** `null` where the rank is unknown, or there is no message. */
export function shapeFromProto(shape: TensorShapeProto | null | undefined): number[] | null {
  return !shape || shape.unknown_rank ? null : shape.dim.map(({ size }) => Number(size));
}

export function shapeProto(shape: PartialShape): TensorShapeProto {
  return create(
    "TensorShapeProto",
    shape ? { dim: shape.map((size) => ({ size })) } : { unknown_rank: true },
  );
}
