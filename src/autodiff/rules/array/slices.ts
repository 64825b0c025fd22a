/** Cutting and joining, slicing and padding: each is the gradient of the other. */
import type { Attrs } from "../../../../meta/op_def.ts";
import {
  axisOf,
  type Ints,
  int32,
  rankOf,
  shapeBeside,
  shapeOf,
  sizeAlong,
  staticShape,
  staticValues,
  vector,
} from "../../../graph/sizes.ts";
import { raw } from "../../../ops/raw.ts";
import type { Tensor } from "../../../tensor/tensor.ts";
import type { Rules } from "../../rule.ts";
import { sumTo, zerosLike } from "../steps.ts";

const {
  ConcatV2,
  GatherV2,
  MirrorPad,
  MirrorPadGrad,
  Pack,
  Pad,
  Slice,
  SplitV,
  StridedSlice,
  StridedSliceGrad,
  Sub,
  TensorStridedSliceUpdate,
  Unpack,
} = raw;

function cutInto(g: Tensor, pieces: readonly Tensor[], axisInput: Tensor): Tensor[] {
  const axis = axisOf(axisInput, rankOf(g));
  const sizes = vector(...pieces.map((piece) => sizeAlong(piece, axis)));
  return SplitV(g, sizes, axis, { num_split: pieces.length });
}

/** The paddings that put a slice back in its place in `x`. */
function margins(slice: Tensor, x: Tensor, begin: Tensor): number[][] | Tensor {
  const [inner, outer, start] = [staticShape(slice), staticShape(x), staticValues(begin)];
  if (inner && outer && start?.length)
    return start.map((before, i) => [before, outer[i]! - before - inner[i]!]);
  const before = int32(begin);
  return Pack([before, Sub(Sub(shapeOf(x), before), shapeOf(slice))], { axis: 1 });
}

function unpad(g: Tensor, x: Tensor, paddings: Tensor): Tensor {
  const before: Ints =
    staticValues(paddings)?.filter((_, i) => i % 2 === 0) ?? int32(GatherV2(paddings, 0, 1));
  return Slice(g, before, shapeOf(x), { Index: "int32" });
}

function masks({ begin_mask, end_mask, ellipsis_mask, new_axis_mask, shrink_axis_mask }: Attrs): object {
  return { begin_mask, end_mask, ellipsis_mask, new_axis_mask, shrink_axis_mask };
}

export const slices = (): Rules => ({
  Concat: ({ inputs: [axis, ...pieces], grads: [g] }) => [null, ...cutInto(g, pieces, axis)],
  ConcatV2: ({ inputs, grads: [g] }) => cutInto(g, inputs.slice(0, -1), inputs.at(-1)!),
  Split: ({ inputs: [axis], grads }) => [null, concat([...grads], axis)],
  SplitV: ({ inputs: [, , axis], grads }) => [concat([...grads], axis)],
  Pack: ({ grads: [g], wanted, attrs: { axis } }) => Unpack(g, { num: wanted.length, axis }),
  Unpack: ({ grads, attrs: { axis } }) => [Pack([...grads], { axis })],

  Slice: ({ inputs: [x, begin], grads: [g] }) => [Pad(g, margins(g, x, begin))],
  StridedSlice: ({ inputs: [x, begin, end, strides], grads: [g], attrs }) => [
    StridedSliceGrad(shapeBeside(x, begin), begin, end, strides, g, masks(attrs)),
  ],
  StridedSliceGrad: ({ inputs: [, begin, end, strides], grads: [g], attrs }) => [
    null,
    null,
    null,
    null,
    StridedSlice(g, begin, end, strides, masks(attrs)),
  ],
  TensorStridedSliceUpdate: ({ inputs: [, begin, end, strides, value], grads: [g], attrs }) => [
    () => TensorStridedSliceUpdate(g, begin, end, strides, zerosLike(value), masks(attrs)),
    null,
    null,
    null,
    () => sumTo(StridedSlice(g, begin, end, strides, masks(attrs)), value),
  ],

  Pad: ({ inputs: [x, paddings], grads: [g] }) => [unpad(g, x, paddings)],
  // As in Python, the constant gets no gradient.
  PadV2: ({ inputs: [x, paddings], grads: [g] }) => [unpad(g, x, paddings)],
  MirrorPad: ({ inputs: [, paddings], grads: [g], attrs }) => [MirrorPadGrad(g, paddings, attrs)],
  MirrorPadGrad: ({ inputs: [, paddings], grads: [g], attrs }) => [MirrorPad(g, paddings, attrs)],
});

/** A split may give one piece, but ConcatV2 takes at least two. */
function concat(pieces: Tensor[], axis: Tensor): Tensor {
  return pieces.length === 1 ? pieces[0]! : ConcatV2(pieces, axis);
}
