/** Kernels that make tensors, or move their elements about. */
import type * as js from "@tensorflow/tfjs-core";
import { cannot } from "../../../ffi/error.ts";
import { castTo } from "../../ops/cast.ts";
import { raw } from "../../ops/raw.ts";
import { tensor } from "../../tensor/create.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { axesOf, float, type Kernels, named, onNumbers, op } from "./kernel.ts";
import { inLayout } from "./window.ts";

/** A JS value as a typed array of this dtype would hold it. */
function scalar(value: unknown, dtype: Tensor["dtype"]): Tensor {
  if (dtype === "string") return tensor(String(value));
  return tensor(dtype === "bool" ? Boolean(value) : dtype === "int32" ? Number(value) | 0 : Number(value), {
    dtype,
  });
}

const dtypeOf = (value: unknown) =>
  typeof value === "string" ? "string" : typeof value === "boolean" ? "bool" : "float32";

/** A number stands for the first axis, and `rest` for the axes that are left out. */
const perAxis = (x: Tensor, given: number | number[] | undefined, rest: number) =>
  x.shape.map((_, axis) => (Array.isArray(given) ? given[axis] : axis === 0 ? given : rest) ?? rest);

/** A vector holds indices into the first axis. */
const rows = (indices: Tensor) => (indices.shape.length < 2 ? raw.Reshape(indices, [-1, 1]) : indices);

function steps(count: number, start: number, step: number, dtype: "float32" | "int32"): Tensor {
  const values = new (dtype === "int32" ? Int32Array : Float32Array)(count);
  for (let i = 0; i < count; i++) values[i] = start + i * step;
  return tensor(values);
}

export const ARRAYS: Kernels = {
  Fill: (_, { shape, value, dtype }: js.FillAttrs) => raw.Fill(shape, scalar(value, dtype ?? dtypeOf(value))),
  ...named("OnesLike ZerosLike", (name) => ({ x }) => {
    if (x.dtype === "string") throw cannot(`run ${name}`, "it is not supported for string tensors");
    return op(name)(x);
  }),
  LinSpace: (_, { start, stop, num }: js.LinSpaceAttrs) =>
    steps(num, start, num > 1 ? (stop - start) / (num - 1) : 0, "float32"),
  Range(_, { start, stop, step, dtype }: js.RangeAttrs) {
    // The default step leads downwards too.
    const stride = stop < start && step === 1 ? -1 : step;
    return steps(Math.max(0, Math.ceil((stop - start) / stride)), start, stride, dtype);
  },
  OneHot: ({ indices }, { depth, onValue, offValue, dtype = "int32" }: js.OneHotAttrs) =>
    raw.OneHot(indices, depth, scalar(onValue, dtype), scalar(offValue, dtype)),
  Diag: ({ x }) => onNumbers(x, (x) => (x.shape.length === 0 ? x : raw.Diag(x))),
  Multinomial({ logits }, { numSamples, seed, normalized }: js.MultinomialAttrs) {
    // The seed may be a fraction.
    const seeds = tensor(new Int32Array(Float64Array.of(seed).buffer));
    const scores = normalized ? raw.Log(float(logits)) : float(logits);
    return raw.StatelessMultinomial(scores, numSamples, seeds, { output_dtype: "int32" });
  },

  BroadcastArgs: ({ s0, s1 }) => raw.BroadcastArgs(s0, s1),
  Concat(tensors, { axis }: js.ConcatAttrs) {
    const [along] = axesOf(tensors[0]!, axis);
    const { dtype } = tensors[0]!;
    const parts = tensors.map((x) => castTo(x, dtype));
    return parts.length === 1 ? parts[0]! : raw.ConcatV2(parts, along);
  },
  Pack: (tensors, { axis }: js.PackAttrs) => raw.Pack([...tensors], { axis }),
  Unpack({ value }, { axis }: js.UnpackAttrs) {
    const num = value.shape.at(axis)!;
    return num === 0 ? [] : raw.Unpack(value, { num, axis });
  },
  SplitV({ x }, { numOrSizeSplits: sizes, axis }: js.SplitVAttrs) {
    const [along] = axesOf(x, axis);
    return typeof sizes === "number"
      ? raw.Split(along, x, { num_split: sizes })
      : raw.SplitV(x, sizes, along, { num_split: sizes.length });
  },
  Slice: ({ x }, { begin, size }: js.SliceAttrs) => raw.Slice(x, perAxis(x, begin, 0), perAxis(x, size, -1)),
  StridedSlice: ({ x }, { begin, end, strides, ...masks }: js.StridedSliceAttrs) =>
    raw.StridedSlice(x, begin, end, strides ?? begin.map(() => 1), {
      begin_mask: masks.beginMask,
      end_mask: masks.endMask,
      ellipsis_mask: masks.ellipsisMask,
      new_axis_mask: masks.newAxisMask,
      shrink_axis_mask: masks.shrinkAxisMask,
    }),
  Reverse: ({ x }, { dims }: js.ReverseAttrs) =>
    x.shape.length === 0 ? x : raw.ReverseV2(x, axesOf(x, dims)),
  Tile: ({ x }, { reps }: js.TileAttrs) => raw.Tile(x, reps),
  Transpose: ({ x }, { perm }: js.TransposeAttrs) => raw.Transpose(x, perm),
  PadV2: ({ x }, { paddings, constantValue }: js.PadV2Attrs) =>
    raw.PadV2(x, paddings, scalar(constantValue, x.dtype)),
  MirrorPad: ({ x }, { paddings, mode }: js.MirrorPadAttrs) =>
    raw.MirrorPad(x, paddings, { mode: mode.toUpperCase() }),
  BatchToSpaceND: ({ x }, { blockShape, crops }: js.BatchToSpaceNDAttrs) =>
    onNumbers(x, (x) => raw.BatchToSpaceND(x, blockShape, crops)),
  SpaceToBatchND: ({ x }, { blockShape, paddings }: js.SpaceToBatchNDAttrs) =>
    onNumbers(x, (x) => raw.SpaceToBatchND(x, blockShape, paddings)),
  DepthToSpace: ({ x }, { blockSize, dataFormat }: js.DepthToSpaceAttrs) =>
    inLayout(dataFormat, x, (x) => raw.DepthToSpace(x, { block_size: blockSize })),

  GatherV2: ({ x, indices }, { axis, batchDims = 0 }: js.GatherV2Attrs) =>
    raw.GatherV2(x, indices, axesOf(x, axis)[0], { batch_dims: batchDims }),
  GatherNd: ({ params, indices }) => raw.GatherNd(params, indices),
  ScatterNd: ({ indices, updates }, { shape }: js.ScatterNdAttrs) =>
    onNumbers(updates, (updates) => raw.ScatterNd(rows(indices), updates, shape)),
  TensorScatterUpdate: ({ tensor, indices, updates }) =>
    raw.TensorScatterUpdate(tensor, rows(indices), updates),
};
