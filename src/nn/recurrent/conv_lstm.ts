import { checkChoice } from "../../base/options.ts";
import { dimsOf, type Int, minus, overUp } from "../../graph/sizes.ts";
import { convolution } from "../../library/nn/convolution.ts";
import type { DataFormat } from "../../library/nn/layout.ts";
import { raw } from "../../ops/raw.ts";
import type { Input } from "../../ops/types.ts";
import type { Operand } from "../../tensor/operand.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { AXIS_NAMES, checkDataFormat, checkExtent, type Extent, type GridOptions } from "../spatial/grid.ts";
import { LongShortTerm, type LSTMOptions } from "./lstm.ts";

/** The options of a new ConvLSTM. All but the kernel's size apply to the input's convolution alone. */
export interface ConvLSTMOptions extends LSTMOptions, GridOptions {
  /** By default, 3. */
  kernelSize?: Extent;
  /** By default, 1. */
  strides?: Extent;
  /** By default, 1. */
  dilationRate?: Extent;
  /** By default, "valid". */
  padding?: "valid" | "same";
}

const KNOWN = ["kernelSize", "strides", "dilationRate", "padding", "dataFormat"];

export abstract class ConvLSTM extends LongShortTerm {
  readonly #window: { size: number[]; strides: number[]; dilations: number[]; isPadded: boolean };
  /** Undefined where the channels are last. */
  readonly #dataFormat: DataFormat | undefined;

  protected constructor(rank: number, filters: number, options: ConvLSTMOptions) {
    const attempt = `create ${new.target.name}`;
    const { kernelSize = 3, strides = 1, dilationRate = 1, padding = "valid" } = options ?? {};
    const perAxis = (name: string, given: Extent) => checkExtent(attempt, name, given, { rank });
    const window = {
      size: perAxis("kernelSize", kernelSize),
      strides: perAxis("strides", strides),
      dilations: perAxis("dilationRate", dilationRate),
      isPadded: checkChoice(attempt, "padding", padding, ["valid", "same"]) === "same",
    };
    const isFirst = checkDataFormat(attempt, options ?? {});
    super(
      { inputs: undefined, units: filters, known: KNOWN, window: window.size, channelAxis: isFirst ? 2 : -1 },
      options,
    );
    this.#window = window;
    this.#dataFormat = isFirst ? (`NC${"DHW".slice(-rank)}` as DataFormat) : undefined;
  }

  protected override accept(x: Input): Tensor {
    const space = AXIS_NAMES[this.#window.size.length - 1]!;
    const channels = this.kernel?.shape.at(-2) ?? "channels";
    return this.floats(x, [
      "batch",
      "time",
      ...(this.#dataFormat ? [channels, ...space] : [...space, channels]),
    ]);
  }

  protected override project(x: Tensor, kernel: Operand, bias: Operand | undefined): Tensor {
    const { size, strides, dilations, isPadded } = this.#window;
    const dataFormat = this.#dataFormat;
    const y = convolution(x, kernel as Tensor, {
      strides,
      dilations,
      padding: isPadded ? "SAME" : "VALID",
      dataFormat,
    });
    return bias ? y.add(dataFormat ? raw.Reshape(bias, [-1, ...size.map(() => 1)]) : bias) : y;
  }

  protected recur(hidden: Tensor, kernel: Tensor): Tensor {
    return convolution(hidden, kernel, { padding: "SAME", dataFormat: this.#dataFormat });
  }

  protected override stateShape(x: Tensor): Int[] {
    const { size, strides, dilations, isPadded } = this.#window;
    const space = (this.#dataFormat ? dimsOf(x).slice(3) : dimsOf(x).slice(2, -1)).map((extent, i) =>
      overUp(isPadded ? extent : minus(extent, (size[i]! - 1) * dilations[i]!), strides[i]!),
    );
    return [x.dim(0), ...(this.#dataFormat ? [this.units, ...space] : [...space, this.units])];
  }
}

/** An LSTM of convolutions, over [batch, time, width, channels]. */
export class ConvLSTM1D extends ConvLSTM {
  constructor(filters: number, options: ConvLSTMOptions = {}) {
    super(1, filters, options);
  }
}

/**
 * An LSTM of convolutions, over [batch, time, height, width, channels].
 *
 * @example
 * ```ts
 * using video = new tf.nn.ConvLSTM2D(4, { kernelSize: 3, padding: "same" });
 * video.forward(tf.ones([2, 5, 8, 8, 3])).shape; // [2, 8, 8, 4]
 * ```
 */
export class ConvLSTM2D extends ConvLSTM {
  constructor(filters: number, options: ConvLSTMOptions = {}) {
    super(2, filters, options);
  }
}

/** An LSTM of convolutions, over [batch, time, depth, height, width, channels]. */
export class ConvLSTM3D extends ConvLSTM {
  constructor(filters: number, options: ConvLSTMOptions = {}) {
    super(3, filters, options);
  }
}
