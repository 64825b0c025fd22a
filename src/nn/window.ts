/** The window that convolution and pooling slide over images. */

import { invalid } from "../../ffi/error.ts";
import { showShape } from "../../meta/show.ts";
import { checkChoice, checkInteger } from "../base/options.ts";
import type { Input } from "../ops/types.ts";
import type { Tensor } from "../tensor/tensor.ts";
import { checkInput } from "./layer.ts";
import { staticSize } from "./shapes.ts";

/** One number for both directions, or [height, width]. */
export type Extent = number | readonly [number, number];

/** "valid" keeps the window inside the image. "same" pads it, so that only the strides shrink it. */
export type Padding = "valid" | "same";

export interface Window {
  readonly size: readonly [number, number];
  readonly attrs: { readonly strides: number[]; readonly padding: string };
}

export function checkExtent(attempt: string, name: string, extent: Extent): [number, number] {
  const pair = Array.isArray(extent) && extent.length === 2 ? extent : [extent, extent];
  return pair.map((size) => checkInteger(attempt, name, size, [1, 2 ** 31 - 1])) as [number, number];
}

export function windowOf(
  attempt: string,
  { size, strides, padding = "valid" }: { size: [number, number]; strides: Extent; padding?: Padding },
): Window {
  const attrs = {
    strides: [1, ...checkExtent(attempt, "strides", strides), 1],
    padding: checkChoice(attempt, "padding", padding, ["valid", "same"]).toUpperCase(),
  };
  return { size, attrs };
}

/** A batch of images that the window fits. Call it inside a `tidy`. */
export function checkImages(
  layer: string,
  x: Input,
  { size, attrs, channels }: Window & { channels?: number },
): Tensor {
  const images = checkInput(layer, x, { shape: ["batch", "height", "width", channels ?? "channels"] });
  const isTooSmall = [1, 2]
    .map((axis) => staticSize(images, axis))
    .some((extent, axis) => extent >= 0 && extent < size[axis]!);
  if (isTooSmall && attrs.padding === "VALID") {
    throw invalid(
      `Cannot run ${layer}: its input has shape ${showShape(images.shape)}, too small for a window of ${showShape(size)}. Use padding "same"`,
    );
  }
  return images;
}
