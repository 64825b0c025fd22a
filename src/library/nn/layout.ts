/** Where the channels are. Most CPU kernels take them last only, so other layouts are transposed. */
import { dimsOf, over, product, times, vector } from "../../graph/sizes.ts";
import { raw } from "../../ops/raw.ts";
import { axesOf, checkRank, oneOf } from "../operands.ts";
import type { Tensor } from "../types.ts";

/** The order of the axes: batch (N), channels (C), and depth, height and width. */
export type DataFormat = "NWC" | "NCW" | "NHWC" | "NCHW" | "NCHW_VECT_C" | "NDHWC" | "NCDHW";

/** The option that every function of images or sequences takes. */
export interface DataFormatOptions {
  /** By default the channels are last. */
  dataFormat?: DataFormat | null;
}

export interface Layout {
  /** How many spatial axes the caller's tensors have. */
  readonly rank: number;
  readonly channels: "last" | "first" | "in fours";
}

const FORMATS: readonly (readonly DataFormat[])[] = [
  [],
  ["NWC", "NCW", "NHWC", "NCHW"],
  ["NHWC", "NCHW", "NCHW_VECT_C"],
  ["NDHWC", "NCDHW"],
];

export function layoutOf(rank: number, dataFormat?: DataFormat | null): Layout {
  if (dataFormat == null) return { rank, channels: "last" };
  oneOf("dataFormat", dataFormat, FORMATS[rank]!);
  return {
    rank,
    channels: dataFormat === "NCHW_VECT_C" ? "in fours" : dataFormat[1] === "C" ? "first" : "last",
  };
}

/** A value for each of the caller's axes, in the order of the kernel's. A sequence gains a height. */
export function inKernelOrder<T>(values: readonly T[], { rank, channels }: Layout, height: T): T[] {
  const [batch, ...rest] = channels === "last" ? values : [values[0]!, ...values.slice(2), values[1]!];
  return rank === 1 ? [batch!, height, ...rest] : [batch!, ...rest];
}

/** Whether `inLayout` would have nothing to do. */
export const isInKernelLayout = (x: Tensor, { rank, channels }: Layout): boolean =>
  channels === "last" && rank > 1 && x.rank === rank + 2;

/** Runs a kernel that takes one batch axis, two or three spatial ones, and then the channels. */
export function inLayout(x: Tensor, layout: Layout, kernel: (x: Tensor) => Tensor): Tensor {
  const { rank, channels } = layout;
  if (channels === "in fours") return withChannelsInFours(x, kernel);
  checkRank(x, "the input", rank + 2, Infinity);
  if (x.rank !== null && x.rank > rank + 2)
    return withOneBatchAxis(x, rank + 1, (flat) => inLayout(flat, layout, kernel));
  if (channels === "first") {
    const spatial = axesOf(rank);
    const last = x.transpose([0, ...spatial.map((axis) => axis + 2), 1]);
    const result = inLayout(last, { rank, channels: "last" }, kernel);
    return result.transpose([0, rank + 1, ...spatial.map((axis) => axis + 1)]);
  }
  return rank === 1 ? kernel(x.expandDims(1)).squeeze(1) : kernel(x);
}

/** Runs `f` with all but the last `inner` axes merged into one. */
export function withOneBatchAxis(x: Tensor, inner: number, f: (x: Tensor) => Tensor): Tensor {
  const sizes = dimsOf(x);
  const batch = sizes.slice(0, -inner);
  const result = f(raw.Reshape(x, [product(vector(...batch)), ...sizes.slice(-inner)]));
  return raw.Reshape(result, [...batch, ...dimsOf(result).slice(1)]);
}

function withChannelsInFours(x: Tensor, kernel: (x: Tensor) => Tensor): Tensor {
  checkRank(x, "the input", 5);
  const y = kernel(
    raw.Reshape(x.transpose([0, 2, 3, 1, 4]), [x.dim(0), x.dim(2), x.dim(3), times(x.dim(1), 4)]),
  );
  return raw.Reshape(y, [y.dim(0), y.dim(1), y.dim(2), over(y.dim(3), 4), 4]).transpose([0, 3, 1, 2, 4]);
}
