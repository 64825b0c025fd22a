/** The greatest or the mean value in each window, and the morphology that is built on the greatest. */
import { raw } from "../../ops/raw.ts";
import { define, refuse } from "../define.ts";
import { integerRange } from "../integer_range.ts";
import {
  borrowed,
  checkRank,
  isFloat,
  knownIntegers,
  knownRank,
  oneOf,
  tensorOf,
  tensorsOf,
} from "../operands.ts";
import type { DType, IndexDType, Input, Results, Tensor } from "../types.ts";
import type { SlidingOptions } from "./convolution.ts";
import { type DataFormat, type DataFormatOptions, inLayout, isInKernelLayout } from "./layout.ts";
import {
  areOnes,
  type Padding,
  type PaddingMode,
  type PerAxis,
  perAxis,
  slide,
  spatial,
  type Window,
  windowOf,
} from "./window.ts";

type Pool<P> = <D extends DType = "float32">(
  input: Input<D>,
  ksize: PerAxis,
  strides: PerAxis | null,
  padding: P,
  options?: DataFormatOptions,
) => Tensor<D>;

const OPS = { MAX: [raw.MaxPool, raw.MaxPool3D], AVG: [raw.AvgPool, raw.AvgPool3D] } as const;
const MODES = ["SAME", "VALID"] as const;

function pooled(type: "MAX" | "AVG", input: Tensor, ksize: number[], window: Window): Tensor {
  const { rank, padding } = window;
  if (type === "AVG") oneOf("padding", padding, MODES);
  if (padding === "SAME" && !areOnes(window.dilations)) refuse('dilations need the padding "VALID"');
  const op = OPS[type][rank === 3 ? 1 : 0];
  if (typeof padding === "string" && isInKernelLayout(input, window) && areOnes(window.dilations))
    return op(input, { ksize, strides: window.strides, padding });
  const over = (x: Tensor, window: Window) =>
    slide(
      x,
      window,
      () => spatial(ksize),
      (x, { strides, padding }) => op(x, { ksize, strides, padding }),
    );
  return inLayout(input, window, (x) => {
    if (typeof padding === "string") return over(x, window);
    const lowest = isFloat(x.dtype) ? -Infinity : integerRange(x.dtype)[0];
    return over(raw.PadV2(x, padding, lowest), { ...window, padding: "VALID" });
  });
}

const poolOf = (name: string, type: "MAX" | "AVG", rank?: number): Pool<Padding> =>
  define<Pool<Padding>>(name, ["dataFormat"], (input, ksize, strides, padding, { dataFormat } = {}) => {
    const x = borrowed(input);
    if (rank === undefined) checkRank(x, "the input", 3, 5);
    const own =
      rank ?? (dataFormat === "NCHW_VECT_C" ? 2 : (x.rank ?? dataFormat?.length ?? knownRank(x)) - 2);
    const window = windowOf(own, { strides, padding, dataFormat });
    return pooled(type, x, perAxis(ksize, "ksize", window), window);
  });

/** The greatest value in each window, over as many spatial axes as the input has. */
export const maxPool: Pool<Padding> = poolOf("nn.maxPool", "MAX");
/** The greatest value in each window of `[batch, width, channels]`. */
export const maxPool1d: Pool<Padding> = poolOf("nn.maxPool1d", "MAX", 1);
/** The greatest value in each window of `[batch, height, width, channels]`. */
export const maxPool2d: Pool<Padding> = poolOf("nn.maxPool2d", "MAX", 2);
/** The greatest value in each window of `[batch, depth, height, width, channels]`. */
export const maxPool3d: Pool<Padding> = poolOf("nn.maxPool3d", "MAX", 3);
/** The mean of each window, over as many spatial axes as the input has. Padding does not count. */
export const avgPool: Pool<PaddingMode> = poolOf("nn.avgPool", "AVG");
/** The mean of each window of `[batch, width, channels]`. */
export const avgPool1d: Pool<PaddingMode> = poolOf("nn.avgPool1d", "AVG", 1);
/** The mean of each window of `[batch, height, width, channels]`. */
export const avgPool2d: Pool<PaddingMode> = poolOf("nn.avgPool2d", "AVG", 2);
/** The mean of each window of `[batch, depth, height, width, channels]`. */
export const avgPool3d: Pool<PaddingMode> = poolOf("nn.avgPool3d", "AVG", 3);

/** Either kind of pooling, with a window that may be dilated. `windowShape` has one to three sizes. */
export const pool: <D extends DType = "float32">(
  input: Input<D>,
  windowShape: readonly number[],
  poolingType: "MAX" | "AVG",
  options?: SlidingOptions,
) => Tensor<D> = define<typeof pool>(
  "nn.pool",
  ["strides", "padding", "dataFormat", "dilations"],
  (input, shape, type, options = {}) => {
    const sizes = knownIntegers(shape, "windowShape");
    if (sizes.length < 1 || sizes.length > 3)
      refuse(`windowShape must have 1 to 3 sizes, not ${sizes.length}`);
    const window = windowOf(sizes.length, { ...options, padding: options.padding ?? "VALID" });
    return pooled(
      oneOf("poolingType", type, ["MAX", "AVG"]),
      tensorOf(input),
      perAxis(sizes, "windowShape", window),
      window,
    );
  },
);

/** Options of `maxPoolWithArgmax`. */
export interface ArgmaxPoolOptions<I extends IndexDType = IndexDType> {
  dataFormat?: "NHWC";
  /** The dtype of the indices. By default int64. */
  outputDtype?: I;
  /** Counts indices through the whole batch, not through each image. */
  includeBatchInIndex?: boolean;
}

/** `maxPool2d`, and the flat index at which each value was found. */
export const maxPoolWithArgmax: <D extends DType = "float32", I extends IndexDType = "int64">(
  input: Input<D>,
  ksize: PerAxis,
  strides: PerAxis | null,
  padding: PaddingMode,
  options?: ArgmaxPoolOptions<I>,
) => Results<[output: Tensor<D>, argmax: Tensor<I>]> = define<typeof maxPoolWithArgmax>(
  "nn.maxPoolWithArgmax",
  ["dataFormat", "outputDtype", "includeBatchInIndex"],
  (
    input,
    ksize,
    strides,
    padding,
    { dataFormat, outputDtype = "int64", includeBatchInIndex = false } = {},
  ) => {
    oneOf("dataFormat", dataFormat ?? "NHWC", ["NHWC"]);
    const window = windowOf(2, { strides, padding: oneOf("padding", padding, MODES) });
    const [output, argmax] = raw.MaxPoolWithArgmax(input, {
      ksize: perAxis(ksize, "ksize", window),
      strides: window.strides,
      padding,
      include_batch_in_index: includeBatchInIndex,
    });
    // The gradient's kernel takes int64 only.
    return [output, argmax.cast(oneOf("outputDtype", outputDtype, ["int32", "int64"]))];
  },
);

type Morphology = <D extends DType = "float32">(
  input: Input<D>,
  filters: Input<D>,
  strides: PerAxis,
  padding: PaddingMode,
  dataFormat: DataFormat | null,
  dilations: PerAxis | null,
) => Tensor<D>;

const morphology = (name: string, apply: (x: Tensor, filters: Tensor, attrs: object) => Tensor): Morphology =>
  define(name, (input, weights, strides, padding, dataFormat, dilations) => {
    const window = windowOf(2, { strides, padding: oneOf("padding", padding, MODES), dataFormat, dilations });
    const [x, filters] = tensorsOf([input, weights]);
    return inLayout(x, window, (x) =>
      apply(x, filters, { strides: window.strides, rates: window.dilations, padding }),
    );
  });

/** Greyscale dilation: the greatest sum of pixel and filter in each window. Filters are `[height, width, channels]`. */
export const dilation2d: Morphology = morphology("nn.dilation2d", raw.Dilation2D);
/** Greyscale erosion: the least difference of pixel and mirrored filter in each window. */
export const erosion2d: Morphology = morphology("nn.erosion2d", (x, filters, attrs) =>
  raw.Dilation2D(x.neg(), raw.ReverseV2(filters, [0, 1]), attrs).neg(),
);
