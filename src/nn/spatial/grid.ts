/** What the layers over sequences, images and volumes share. */
import { cannot } from "../../../ffi/error.ts";
import { show, showShape } from "../../../meta/show.ts";
import { checkChoice, checkInteger } from "../../base/options.ts";
import type { Input } from "../../ops/types.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { refuseInput } from "../base/axes.ts";
import { BaseLayer } from "../base/base_layer.ts";
import { staticSize } from "../base/inputs.ts";
import type { LayerInputs, LayerOptions, LayerTraits } from "../base/types.ts";

/** One number for all directions, or one for each, such as [height, width]. */
export type Extent = number | readonly number[];

/** The options of every layer over sequences, images or volumes. */
export interface GridOptions extends LayerOptions {
  /** Whether the channels are the last axis, as by default, or follow the batch. */
  dataFormat?: "channels_last" | "channels_first";
}

export const AXIS_NAMES = [["steps"], ["height", "width"], ["depth", "height", "width"]];

export function checkDataFormat(attempt: string, { dataFormat = "channels_last" }: GridOptions): boolean {
  return (
    checkChoice(attempt, "dataFormat", dataFormat, ["channels_last", "channels_first"]) === "channels_first"
  );
}

/** An option with an integer for each of `rank` spatial axes. */
export function checkExtent(
  attempt: string,
  name: string,
  extent: unknown,
  { rank, least = 1 }: { rank: number; least?: number },
): number[] {
  if (Array.isArray(extent) && extent.length !== rank)
    throw cannot(attempt, `${name} must be one integer or an array of ${rank}, not ${show(extent)}`);
  const sizes = Array.isArray(extent) ? extent : Array(rank).fill(extent);
  return sizes.map((size) => checkInteger(attempt, name, size, [least, 2 ** 31 - 1]));
}

export function channelsToEnd(x: Tensor, rank: number): Tensor {
  return x.transpose([0, ...Array.from({ length: rank }, (_, at) => at + 2), 1]);
}

/** A layer over one to three spatial axes. It computes with the channels last, as the CPU's kernels need. */
export abstract class GridLayer extends BaseLayer {
  /** The number of spatial axes. */
  protected static readonly rank: number = 2;
  readonly #rank: number;
  readonly #isChannelsFirst: boolean;

  constructor(options: GridOptions, known: readonly string[], traits?: LayerTraits) {
    super(options, [...known, "dataFormat"], traits);
    this.#rank = new.target.rank;
    this.#isChannelsFirst = checkDataFormat(this.attempt, options);
  }

  protected get rank(): number {
    return this.#rank;
  }

  /** From [batch, ...spatial, channels] to the same layout, or to [batch, channels]. */
  protected abstract transform(x: Tensor, options: LayerInputs): Tensor;

  /** The input's shape, as `floats` takes it. */
  protected layout(channels: number | string = "channels"): (number | string)[] {
    const spatial = AXIS_NAMES[this.#rank - 1]!;
    return this.#isChannelsFirst ? ["batch", channels, ...spatial] : ["batch", ...spatial, channels];
  }

  protected get channelAxis(): number {
    return this.#isChannelsFirst ? 1 : -1;
  }

  protected override accept(x: Input): Tensor {
    return this.floats(x, this.layout());
  }

  protected call(x: Tensor, options: LayerInputs): Tensor {
    if (!this.#isChannelsFirst) return this.transform(x, options);
    const rank = this.#rank;
    const y = this.transform(channelsToEnd(x, rank), options);
    return y.rank === 2 ? y : y.transpose([0, rank + 1, ...Array.from({ length: rank }, (_, at) => at + 1)]);
  }

  protected extent(name: string, extent: unknown, least = 1): number[] {
    return checkExtent(this.attempt, name, extent, { rank: this.#rank, least });
  }

  /** Refuses an input, as it was given, that an unpadded window does not fit. */
  protected checkFit(x: Tensor, window: readonly number[]): void {
    const first = this.#isChannelsFirst ? 2 : 1;
    const sizes = window.map((_, at) => staticSize(x, first + at));
    if (sizes.some((size, at) => size >= 0 && size < window[at]!))
      refuseInput(x, `too small for a window of ${showShape(window)}. Use padding "same"`);
  }
}
