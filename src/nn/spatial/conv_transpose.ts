import { cannot } from "../../../ffi/error.ts";
import { checkInteger } from "../../base/options.ts";
import { type Int, minus, plus, times } from "../../graph/sizes.ts";
import { conv1dTranspose, conv2dTranspose, conv3dTranspose } from "../../library/nn/conv_transpose.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { weightOptions, withInputSize } from "../base/options.ts";
import type { Weight, WeightRules } from "../base/types.ts";
import { FilterLayer, type FilterOptions } from "./filters.ts";
import type { Extent } from "./grid.ts";

/** The options of a new transposed convolution. */
export interface ConvTransposeLayerOptions extends FilterOptions, WeightRules<"kernel"> {
  /** How much to add at the end of each axis of the output. It must be less than the strides. */
  outputPadding?: Extent;
}

abstract class ConvTranspose extends FilterLayer {
  /** [...kernelSize, filters, inChannels] */
  readonly kernel!: Weight;
  readonly #outputPadding: number[] | undefined;

  constructor(filters: number, options?: ConvTransposeLayerOptions);
  constructor(inChannels: number, filters: number, options?: ConvTransposeLayerOptions);
  constructor(...args: unknown[]) {
    const attempt = `create ${new.target.name}`;
    const [channels, sizes, options] = withInputSize<ConvTransposeLayerOptions>(attempt, args, 1);
    super(options, ["outputPadding", ...weightOptions("kernel")]);
    const { initializer, seed, outputPadding } = options;
    const { size, strides } = this.window;
    const filters = checkInteger(attempt, "filters", sizes[0], [1]);
    this.#outputPadding = outputPadding == null ? undefined : this.extent("outputPadding", outputPadding, 0);
    if (this.#outputPadding?.some((extra, at) => extra >= strides[at]!))
      throw cannot(attempt, "outputPadding must be less than the strides");
    this.addWeight("kernel", {
      shape: [...size, filters, channels ?? this.inputChannels],
      initializer,
      seed,
    });
    this.addBias(filters);
  }

  protected override get shrinks(): boolean {
    return false;
  }

  protected get channels(): number | undefined {
    return this.kernel?.shape.at(-1);
  }

  protected convolve(x: Tensor): Tensor {
    const { strides, padding, dilations } = this.window;
    const extent = strides.map((_, at) => this.#outputSize(x.dim(at + 1), at));
    const shape = [x.dim(0), ...extent, this.kernel.shape.at(-2)!];
    const transpose = [conv1dTranspose, conv2dTranspose, conv3dTranspose][this.rank - 1]!;
    return transpose(x, this.read(this.kernel), shape, strides, { padding, dilations });
  }

  #outputSize(size: Int, at: number): Int {
    const [stride, reach, extra] = [
      this.window.strides[at]!,
      this.window.reach[at]!,
      this.#outputPadding?.[at],
    ];
    const isValid = this.window.padding === "VALID";
    const last =
      extra === undefined ? Math.max(stride, isValid ? reach : 0) : extra + (isValid ? reach : reach % 2);
    return plus(times(minus(size, 1), stride), last);
  }
}

/** The transpose of a Conv1D, whose strides lengthen [batch, steps, channels]. */
export class Conv1DTranspose extends ConvTranspose {
  protected static override readonly rank = 1;
}

/** The transpose of a Conv2D, whose strides enlarge [batch, height, width, channels]. */
export class Conv2DTranspose extends ConvTranspose {}

/** The transpose of a Conv3D, whose strides enlarge [batch, depth, height, width, channels]. */
export class Conv3DTranspose extends ConvTranspose {
  protected static override readonly rank = 3;
}
