/** Transposed convolutions: the gradient of a convolution with respect to its input. */
import { type Int, minus, plus, product, staticShape, times } from "../../graph/sizes.ts";
import { raw } from "../../ops/raw.ts";
import { define, refuse } from "../define.ts";
import { intsOf } from "../ints.ts";
import { axesOf, checkRank, tensorsOf } from "../operands.ts";
import type { DType, Input, Sizes, Tensor } from "../types.ts";
import {
  type ConvOptions,
  convolve,
  filterExtent,
  groupCount,
  inGroups,
  kernelFilters,
} from "./convolution.ts";
import { inKernelOrder, inLayout } from "./layout.ts";
import {
  areOnes,
  marginsOf,
  type Padding,
  type PerAxis,
  placesOf,
  reachOf,
  spatial,
  type Window,
  windowOf,
} from "./window.ts";

/** Options of the transposed convolutions. */
export interface ConvTransposeOptions extends ConvOptions {
  /** That of the convolution which is transposed. By default "SAME". */
  padding?: Padding;
}

type ConvTranspose = <D extends DType = "float32">(
  input: Input<D>,
  filters: Input<D>,
  outputShape: Sizes,
  strides: PerAxis | null,
  options?: ConvTransposeOptions,
) => Tensor<D>;

function transposed(x: Tensor, filters: Tensor, shape: Int[], window: Window): Tensor {
  const { strides, dilations, padding } = window;
  const op = window.rank === 3 ? raw.Conv3DBackpropInputV2 : raw.Conv2DBackpropInput;
  if (areOnes(dilations) && typeof padding === "string") return op(shape, filters, x, { strides, padding });

  // The CPU's kernels take no dilations. Spreading the input and convolving with mirrored filters is the same.
  const extent = spatial(shape);
  const reach = reachOf(filterExtent(filters, window), window);
  const margins = marginsOf(extent, reach, window);
  const spreadOut = spread(x, spatial(strides));
  const paddings = margins.map(([before, after], i) => {
    const padded = plus(extent[i]!, plus(before!, after!));
    return [minus(reach[i]!, 1), minus(padded, spreadOut.dim(i + 1))];
  });
  const axes = axesOf(extent.length);
  const mirrored = raw.ReverseV2(filters, axes).transpose([...axes, axes.length + 1, axes.length]);
  const plain: Window = { ...window, strides: strides.map(() => 1), padding: "VALID" };
  const whole = convolve(raw.Pad(spreadOut, [[0, 0], ...paddings, [0, 0]]), mirrored, plain);
  return raw.Slice(whole, [0, ...margins.map(([before]) => before), 0], shape);
}

/** oneDNN's own refusal names no size. */
function checkFit(x: Tensor, filters: Tensor, shape: Int[], window: Window): void {
  const [found, weights] = [staticShape(x), staticShape(filters)];
  if (!found || !weights || shape.some((size) => typeof size !== "number")) return;
  const wanted = [
    shape[0],
    ...placesOf(spatial(shape), reachOf(weights.slice(0, -2), window), window),
    weights.at(-1),
  ];
  if (wanted.some((size, axis) => size !== found[axis]))
    refuse(
      `with these filters and this outputShape, the input's batch, spatial sizes and channels must be ${wanted.join(", ")}, not ${found.join(", ")}`,
    );
}

/** Puts `stride - 1` zeros between neighbours. */
function spread(x: Tensor, strides: number[]): Tensor {
  if (areOnes(strides)) return x;
  const zeros = times(x.dim(0), minus(product(strides), 1));
  const phases = raw.Pad(x, [[0, zeros], ...strides.map(() => [0, 0]), [0, 0]]);
  return raw.BatchToSpaceND(
    phases,
    strides,
    strides.map((stride) => [0, stride - 1]),
  );
}

const convTranspose = (rank: number): ConvTranspose =>
  define<ConvTranspose>(
    `nn.conv${rank}dTranspose`,
    ["padding", "dataFormat", "dilations"],
    (input, weights, outputShape, strides, { padding = "SAME", dataFormat, dilations } = {}) => {
      const window = windowOf(rank, { strides, padding, dataFormat, dilations });
      const [x, given] = tensorsOf([input, weights]);
      checkRank(x, "the input", rank + 2);
      const filters = kernelFilters(given, window);
      const shape = inKernelOrder(intsOf(outputShape, "outputShape", rank + 2, 0), window, 1);
      const groups = groupCount(shape.at(-1), filters);
      const each = [...shape.slice(0, -1), groups === 1 ? shape.at(-1)! : filters.dim(-2)];
      return inLayout(x, window, (x) => {
        checkFit(x, filters, shape, window);
        return inGroups(groups, x, filters, (x, part) => transposed(x, part, each, window));
      });
    },
  );

/** The transpose of `conv1d`, which enlarges a sequence. The filters are `[width, out, in]`. */
export const conv1dTranspose: ConvTranspose = convTranspose(1);
/** The transpose of `conv2d`, which enlarges an image. The filters are `[height, width, out, in]`. */
export const conv2dTranspose: ConvTranspose = convTranspose(2);
/** The transpose of `conv3d`, which enlarges a volume. The filters are `[depth, height, width, out, in]`. */
export const conv3dTranspose: ConvTranspose = convTranspose(3);
