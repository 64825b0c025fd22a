/** TensorFlow.js's ways to lay a window over an image, in TensorFlow's terms. */
import type { backend_util } from "@tensorflow/tfjs-core";
import { invalid } from "../../../ffi/error.ts";
import { show } from "../../../meta/show.ts";
import { raw } from "../../ops/raw.ts";
import type { Tensor } from "../../tensor/tensor.ts";

type Sizes = number | readonly number[];

export interface WindowAttrs {
  strides: Sizes;
  pad: "valid" | "same" | number | backend_util.ExplicitPadding;
  dilations?: Sizes;
  dimRoundingMode?: "floor" | "round" | "ceil";
  dataFormat?: string;
}

/** Each list has an entry for every axis, with the channels last. */
export interface Window {
  readonly ksize: number[];
  readonly strides: number[];
  readonly dilations: number[];
  readonly padding: "SAME" | "VALID";
  /** What to add to the input first. `padding` is then VALID. */
  readonly margins: [number, number][] | undefined;
}

const isChannelsFirst = (format: string | undefined) => format === "NCHW" || format === "NCDHW";

/**
 * `shape` has its channels last, whatever the `dataFormat` is. A gradient's kernel is not told how the forward
 * pass rounded, so it gives the shape of that pass's `output`.
 */
export function windowOver(
  shape: readonly number[],
  size: Sizes,
  attrs: WindowAttrs,
  output?: readonly number[],
): Window {
  const last = shape.length - 1;
  const spread = (given: Sizes) =>
    shape.map((_, axis) => (axis % last === 0 ? 1 : typeof given === "number" ? given : given[axis - 1]!));
  const { pad, dimRoundingMode = "floor" } = attrs;
  const [ksize, strides, dilations] = [spread(size), spread(attrs.strides), spread(attrs.dilations ?? 1)];
  if (pad === "same" || pad === "valid")
    return { ksize, strides, dilations, padding: pad === "same" ? "SAME" : "VALID", margins: undefined };
  if (typeof pad !== "number" && !Array.isArray(pad))
    throw invalid(`Unknown padding parameter: ${show(pad)}`);

  const margins = shape.map((length, axis): [number, number] => {
    if (axis % last === 0) return [0, 0];
    const [before, after] =
      typeof pad === "number" ? [pad, pad] : pad[isChannelsFirst(attrs.dataFormat) ? axis + 1 : axis]!;
    const slack = length + before - ((ksize[axis]! - 1) * dilations[axis]! + 1);
    const moves = output ? output[axis]! - 1 : Math[dimRoundingMode]((slack + after) / strides[axis]!);
    // Rounding up adds a window that reaches past the padding.
    return [before, Math.max(after, moves * strides[axis]! - slack)];
  });
  return {
    ksize,
    strides,
    dilations,
    padding: "VALID",
    margins: margins.flat().some(Boolean) ? margins : undefined,
  };
}

export const padded = (x: Tensor, { margins }: Window, value = 0): Tensor =>
  margins ? raw.PadV2(x, margins, value) : x;

export const paddedShape = (shape: readonly number[], { margins }: Window): number[] =>
  shape.map((size, axis) => (margins ? size + margins[axis]![0] + margins[axis]![1] : size));

/** The part of a padded input's gradient that is the input's own. */
export function unpadded(x: Tensor, shape: readonly number[], { margins }: Window): Tensor {
  const begin = margins?.map(([before]) => before);
  return begin ? raw.Slice(x, begin, shape) : x;
}

/** TensorFlow's CPU kernels take the channels last. */
export const channelsLast = (format: string | undefined, x: Tensor): Tensor =>
  isChannelsFirst(format) ? raw.Transpose(x, shapeLast(format, [...x.shape.keys()])) : x;

export const shapeLast = (format: string | undefined, shape: readonly number[]): readonly number[] =>
  isChannelsFirst(format) ? [shape[0]!, ...shape.slice(2), shape[1]!] : shape;

/** Runs `op` with the channels last, and gives the result the layout of `x`. */
export function inLayout(format: string | undefined, x: Tensor, op: (x: Tensor) => Tensor): Tensor {
  if (!isChannelsFirst(format)) return op(x);
  const axes = [...x.shape.keys()];
  return raw.Transpose(op(channelsLast(format, x)), [0, axes.at(-1), ...axes.slice(1, -1)]);
}
