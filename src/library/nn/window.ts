/** How a window slides over an input: what convolutions and pools share. Lists are in the kernel's order. */
import { show } from "../../../meta/show.ts";
import { type Int, larger, minus, over, overUp, plus, times } from "../../graph/sizes.ts";
import { raw } from "../../ops/raw.ts";
import { refuse } from "../define.ts";
import { knownIntegers } from "../operands.ts";
import type { Tensor } from "../types.ts";
import { type DataFormatOptions, inKernelOrder, type Layout, layoutOf } from "./layout.ts";

/** One number for all spatial axes, one for each of them, or one for every axis of the input. */
export type PerAxis = number | readonly number[];

/** "VALID" keeps the window inside the input. "SAME" pads it, so that only the strides shrink it. */
export type PaddingMode = "SAME" | "VALID";
/** A mode, or how much to add before and after on every axis of the input. */
export type Padding = PaddingMode | readonly (readonly number[])[];

export interface Window extends Layout {
  readonly strides: number[];
  readonly dilations: number[];
  readonly padding: PaddingMode | number[][];
}

interface Given extends DataFormatOptions {
  strides?: PerAxis | null;
  dilations?: PerAxis | null;
  padding: Padding;
}

export const spatial = <T>(values: readonly T[]): T[] => values.slice(1, -1);
export const areOnes = (values: readonly number[]): boolean => values.every((value) => value === 1);

export function windowOf(rank: number, { strides, dilations, padding, dataFormat }: Given): Window {
  const layout = layoutOf(rank, dataFormat);
  const window = {
    rank,
    channels: layout.channels,
    strides: perAxis(strides ?? 1, "strides", layout),
    dilations: perAxis(dilations ?? 1, "dilations", layout),
    padding: paddingOf(padding, layout),
  };
  if (window.dilations[0] !== 1 || window.dilations.at(-1) !== 1)
    refuse("dilations must be 1 for the batch and the channels");
  return window;
}

export function perAxis(value: PerAxis, name: string, layout: Layout): number[] {
  const { rank } = layout;
  if (Number.isInteger(value) && (value as number) > 0) {
    const size = value as number;
    return rank === 3 ? [1, size, size, size, 1] : [1, rank === 1 ? 1 : size, size, 1];
  }
  const sizes = Array.isArray(value) && value.every(Number.isInteger) ? value : knownIntegers(value, name);
  if (sizes.some((size) => size < 1)) refuse(`${name} must be at least 1, not ${show(value)}`);
  if (sizes.length === 1) return perAxis(sizes[0]!, name, layout);
  if (sizes.length === rank) return [1, ...sizes, 1];
  if (sizes.length === rank + 2) return inKernelOrder(sizes, layout, 1);
  return refuse(
    `${name} must have ${rank === 1 ? "1" : `1, ${rank}`} or ${rank + 2} values, not ${sizes.length}`,
  );
}

function paddingOf(padding: Padding, layout: Layout): Window["padding"] {
  if (padding === "SAME" || padding === "VALID") return padding;
  const isPair = (pair: unknown) =>
    Array.isArray(pair) && pair.length === 2 && pair.every((size) => Number.isInteger(size) && size >= 0);
  if (!Array.isArray(padding) || padding.length !== layout.rank + 2 || !padding.every(isPair))
    refuse(`padding must be "SAME", "VALID" or ${layout.rank + 2} pairs of sizes, not ${show(padding)}`);
  const pairs = inKernelOrder<number[]>(padding, layout, [0, 0]);
  if ([...pairs[0]!, ...pairs.at(-1)!].some(Boolean)) refuse("the batch and the channels cannot be padded");
  return pairs;
}

/** How far a dilated window of these spatial sizes reaches. */
export function reachOf(sizes: readonly Int[], { dilations }: Window): Int[] {
  return sizes.map((size, i) => plus(times(minus(size, 1), dilations[i + 1]!), 1));
}

/** What the padding adds before and after each spatial axis of an input with these sizes. */
export function marginsOf(
  sizes: readonly Int[],
  reach: readonly Int[],
  { padding, strides }: Window,
): Int[][] {
  if (typeof padding !== "string") return spatial(padding);
  return sizes.map((size, i) => {
    if (padding === "VALID") return [0, 0];
    const stride = strides[i + 1]!;
    const total = larger(minus(plus(times(minus(overUp(size, stride), 1), stride), reach[i]!), size), 0);
    return [over(total, 2), overUp(total, 2)];
  });
}

/** How many places the window takes along each spatial axis of an input with these sizes. */
export function placesOf(sizes: readonly Int[], reach: readonly Int[], window: Window): Int[] {
  return marginsOf(sizes, reach, window).map(([before, after], i) =>
    plus(over(minus(plus(sizes[i]!, plus(before!, after!)), reach[i]!), window.strides[i + 1]!), 1),
  );
}

/** The spatial sizes of a tensor in the kernel's layout. */
export const extentOf = (x: Tensor, { strides }: Window): Int[] =>
  spatial(strides).map((_, i) => x.dim(i + 1));

/** An op that slides a window, given the attrs that it shares with the others. */
export type Kernel = (x: Tensor, attrs: { strides: number[]; padding: PaddingMode }) => Tensor;

/** Slides a kernel, making up for the dilations and explicit padding that CPU kernels or their gradients lack. */
export function slide(x: Tensor, window: Window, sizes: () => Int[], kernel: Kernel): Tensor {
  const { strides, dilations, padding } = window;
  if (!areOnes(dilations)) return slideByPhases(x, window, sizes(), kernel);
  if (typeof padding === "string") return kernel(x, { strides, padding });
  return kernel(raw.Pad(x, padding), { strides, padding: "VALID" });
}

/**
 * A dilated window only meets elements that are a multiple of the dilation apart. So each such set joins the
 * batch, and meets a plain window. The kernel runs with strides of 1.
 */
export function slideByPhases(x: Tensor, window: Window, sizes: Int[], kernel: Kernel): Tensor {
  const { strides } = window;
  if (strides[0] !== 1 || strides.at(-1) !== 1) refuse("strides must be 1 for the batch and the channels");
  const blocks = spatial(window.dilations);
  const extent = extentOf(x, window);
  const margins = marginsOf(extent, reachOf(sizes, window), window);
  const spare = margins.map(([before, after], i) => {
    const padded = plus(extent[i]!, plus(before!, after!));
    return minus(times(overUp(padded, blocks[i]!), blocks[i]!), padded);
  });
  const paddings = margins.map(([before, after], i) => [before, plus(after!, spare[i]!)]);
  const crops = spare.map((size) => [0, size]);
  const phases = raw.SpaceToBatchND(x, blocks, paddings);
  const y = raw.BatchToSpaceND(
    kernel(phases, { strides: strides.map(() => 1), padding: "VALID" }),
    blocks,
    crops,
  );
  return areOnes(strides) ? y : y.slice(strides.map((stride) => `::${stride}`).join());
}
