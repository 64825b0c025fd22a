/** Convolutions in one to three dimensions. */
import { showShape } from "../../../meta/show.ts";
import { type Int, staticShape, times } from "../../graph/sizes.ts";
import { raw } from "../../ops/raw.ts";
import { partialShapeOf, Tensor } from "../../tensor/tensor.ts";
import { define, refuse } from "../define.ts";
import { checkRank, knownRank, tensorsOf } from "../operands.ts";
import type { DType, Input } from "../types.ts";
import { type DataFormatOptions, inLayout } from "./layout.ts";
import {
  type Kernel,
  type Padding,
  type PerAxis,
  placesOf,
  reachOf,
  slide,
  slideByPhases,
  spatial,
  type Window,
  windowOf,
} from "./window.ts";

/** Options of the convolutions. */
export interface ConvOptions extends DataFormatOptions {
  /** The distance between the elements that a filter meets. By default 1. */
  dilations?: PerAxis | null;
}

/** Options of `convolution` and `pool`. */
export interface SlidingOptions extends ConvOptions {
  /** By default 1. */
  strides?: PerAxis | null;
  /** By default "VALID". */
  padding?: Padding;
}

type Conv = <D extends DType = "float32">(
  input: Input<D>,
  filters: Input<D>,
  strides: PerAxis | null,
  padding: Padding,
  options?: ConvOptions,
) => Tensor<D>;

const OPTIONS = ["dataFormat", "dilations"];

/** The filters as the kernel takes them: those of a sequence gain a height. */
export function kernelFilters(filters: Tensor, { rank }: Window): Tensor {
  checkRank(filters, "the filters", rank + 2);
  return rank === 1 ? filters.expandDims(0) : filters;
}

export const filterExtent = (filters: Tensor, { strides }: Window): Int[] =>
  spatial(strides).map((_, axis) => filters.dim(axis));

/** How many groups the channels fall into, or 1 if that is not known while tracing. */
export function groupCount(channels: Int | undefined, filters: Tensor): number {
  const shape = partialShapeOf(filters);
  const [each, total] = [shape?.at(-2) ?? -1, shape?.at(-1) ?? -1];
  if (typeof channels !== "number" || channels <= 0 || each <= 0 || channels === each) return 1;
  const groups = channels / each;
  if (Number.isInteger(groups) && (total < 0 || total % groups === 0)) return groups;
  return refuse(
    `filters of shape ${showShape(filters.shape)} do not fit ${channels} channels, whole or in groups`,
  );
}

/** Runs `f` on each group by itself: the CPU's kernels have no gradient for groups. */
export function inGroups(
  groups: number,
  x: Tensor,
  filters: Tensor,
  f: (x: Tensor, filters: Tensor) => Tensor,
): Tensor {
  if (groups === 1) return f(x, filters);
  const [xs, parts] = [x.split(groups, -1), filters.split(groups, -1)];
  return raw.ConcatV2(
    xs.map((group, i) => f(group, parts[i]!)),
    -1,
  );
}

/** The result, where it is known to have no elements. oneDNN would give it the input's shape, and stray values. */
function emptyResult(x: Tensor, filters: Tensor, window: Window, channels: () => Int): Tensor | undefined {
  const [shape, weights] = [staticShape(x), staticShape(filters)];
  if (!shape || !weights) return undefined;
  if (
    shape[0]! > 0 &&
    weights.every((size, i) => i >= weights.length - 2 || size * window.dilations[i + 1]! <= shape[i + 1]!)
  )
    return undefined;
  const places = placesOf(spatial(shape), reachOf(weights.slice(0, -2), window), window) as number[];
  if (places.some((count) => count < 0))
    refuse(
      `the filters, of shape ${showShape(weights)}, reach beyond the input, of shape ${showShape(shape)}`,
    );
  if (shape[0]! > 0 && !places.includes(0)) return undefined;
  // Made from both operands, so that each has a gradient of zeros.
  return raw.Reshape(x.flatten().concat(filters.flatten()).slice(":0"), [shape[0], ...places, channels()]);
}

/** Convolves tensors in the kernel's layout. */
export function convolve(x: Tensor, filters: Tensor, window: Window): Tensor {
  const groups = groupCount(partialShapeOf(x)?.at(-1), filters);
  const empty = emptyResult(x, filters, window, () => filters.dim(-1));
  if (empty) return empty;
  if (groups > 1 && window.rank < 3 && filters.shape[2] === 1 && x.dtype !== "int32")
    return convolveEach(x, raw.Reshape(filters, [...filterExtent(filters, window), groups, -1]), window);
  const op = window.rank === 3 ? raw.Conv3D : raw.Conv2D;
  const kernel: Kernel = (x, attrs) => inGroups(groups, x, filters, (x, filters) => op(x, filters, attrs));
  return slide(x, window, () => filterExtent(filters, window), kernel);
}

function convolveEach(x: Tensor, filters: Tensor, window: Window): Tensor {
  const empty = emptyResult(x, filters, window, () => times(filters.dim(2), filters.dim(3)));
  if (empty) return empty;
  const kernel: Kernel = (x, attrs) => raw.DepthwiseConv2dNative(x, filters, attrs);
  const sizes = () => filterExtent(filters, window);
  // The kernel takes one stride for both axes.
  const isSquare = window.strides[1] === window.strides[2];
  return isSquare ? slide(x, window, sizes, kernel) : slideByPhases(x, window, sizes(), kernel);
}

function run(how: typeof convolve, input: unknown, weights: unknown, window: Window): Tensor {
  const areTensors = input instanceof Tensor && weights instanceof Tensor;
  const [x, filters] = areTensors ? [input, weights] : tensorsOf([input, weights]);
  return inLayout(x, window, (x) => how(x, kernelFilters(filters, window), window));
}

const conv = (name: string, rank: number, how = convolve): Conv =>
  define<Conv>(name, OPTIONS, (input, filters, strides, padding, { dataFormat, dilations } = {}) =>
    run(how, input, filters, windowOf(rank, { strides, padding, dataFormat, dilations })),
  );

/** Convolves `[batch, width, in]` with filters `[width, in / groups, out]`. */
export const conv1d: Conv = conv("nn.conv1d", 1);
/** Convolves `[batch, height, width, in]` with filters `[height, width, in / groups, out]`. */
export const conv2d: Conv = conv("nn.conv2d", 2);
/** Convolves `[batch, depth, height, width, in]` with filters `[depth, height, width, in / groups, out]`. */
export const conv3d: Conv = conv("nn.conv3d", 3);
/** Convolves each channel by itself. Filters `[height, width, in, multiplier]` give `in * multiplier` channels. */
export const depthwiseConv2d: Conv = conv("nn.depthwiseConv2d", 2, convolveEach);

/** `conv1d`, `conv2d` or `conv3d`, as the rank of the filters says. */
export const convolution: <D extends DType = "float32">(
  input: Input<D>,
  filters: Input<D>,
  options?: SlidingOptions,
) => Tensor<D> = define<typeof convolution>(
  "nn.convolution",
  ["strides", "padding", ...OPTIONS],
  (input, weights, options = {}) => {
    const [x, filters] = tensorsOf([input, weights]);
    checkRank(filters, "the filters", 3, 5);
    const rank = (filters.rank ?? knownRank(x)) - 2;
    return run(convolve, x, filters, windowOf(rank, { ...options, padding: options.padding ?? "VALID" }));
  },
);

/** `depthwiseConv2d`, and then filters `[1, 1, in * multiplier, out]` that mix the channels. */
export const separableConv2d: <D extends DType = "float32">(
  input: Input<D>,
  depthwiseFilter: Input<D>,
  pointwiseFilter: Input<D>,
  strides: PerAxis | null,
  padding: Padding,
  options?: ConvOptions,
) => Tensor<D> = define<typeof separableConv2d>(
  "nn.separableConv2d",
  OPTIONS,
  (input, depthwise, pointwise, strides, padding, options = {}) => {
    const [x, each, mix] = tensorsOf([input, depthwise, pointwise]);
    checkRank(mix, "the pointwise filter", 4);
    if (
      partialShapeOf(mix)
        ?.slice(0, 2)
        .some((size) => size > 1)
    )
      refuse(`the pointwise filter must be 1 by 1, but has shape ${showShape(mix.shape)}`);
    const both: typeof convolve = (x, filters, window) =>
      raw.Conv2D(convolveEach(x, filters, window), mix, { strides: [1, 1, 1, 1], padding: "VALID" });
    return run(both, x, each, windowOf(2, { ...options, strides, padding }));
  },
);
