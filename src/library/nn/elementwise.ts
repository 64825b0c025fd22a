/** Activations, and the other functions that are one op. */
import { raw } from "../../ops/raw.ts";
import { Operand } from "../../tensor/operand.ts";
import { tidy } from "../../tensor/scope.ts";
import { defineDirect, refuse } from "../define.ts";
import { axisIn, knownRank, tensorOf } from "../operands.ts";
import type { DType, Input, Size, Tensor, Unary } from "../types.ts";
import { type DataFormatOptions, inLayout, layoutOf } from "./layout.ts";

/** `x` limited to the range from 0 to 6. */
export const relu6: Unary = defineDirect("nn.relu6", [], (x) => raw.Relu6(x));
/** The scaled `elu`, which keeps a layer's outputs near mean 0 and variance 1. */
export const selu: Unary = defineDirect("nn.selu", [], (x) => raw.Selu(x));
/** `x / (1 + abs(x))`. */
export const softsign: Unary = defineDirect("nn.softsign", [], (x) => raw.Softsign(x));
/** Half the sum of the squares. */
export const l2Loss: Unary = defineDirect("nn.l2Loss", [], (x) => raw.L2Loss(x));

/** The logarithm of the softmax along an axis, by default the last, computed without overflow. */
export const logSoftmax: <D extends DType = "float32">(
  logits: Input<D>,
  options?: { axis?: Size | null },
) => Tensor<D> = defineDirect<typeof logSoftmax>("nn.logSoftmax", ["axis"], (logits, { axis } = {}) => {
  if (axis == null || axis === -1) return raw.LogSoftmax(logits);
  return tidy(() => {
    const x = tensorOf(logits);
    if (!(axis instanceof Operand)) return x.logSoftmax(axisIn(axis, knownRank(x)));
    const shifted = x.sub(raw.StopGradient(raw.Max(x, axis, { keep_dims: true })));
    return shifted.sub(raw.Sum(shifted.exp(), axis, { keep_dims: true }).log());
  });
});

/** Adds a vector along the channels: the last axis, or the second where `dataFormat` starts with "NC". */
export const biasAdd: <D extends DType = "float32">(
  value: Input<D>,
  bias: Input<D>,
  options?: { dataFormat?: `N${string}C` | `NC${string}` | null },
) => Tensor<D> = defineDirect<typeof biasAdd>(
  "nn.biasAdd",
  ["dataFormat"],
  (value, bias, { dataFormat } = {}) => {
    if (dataFormat == null) return raw.BiasAdd(value, bias);
    if (!/^NC|^N.*C$/.test(dataFormat))
      refuse('dataFormat must start with "NC", or start with "N" and end with "C"');
    // A matrix has its channels second and last, and a graph takes it only as the latter.
    const isFirst = dataFormat.startsWith("NC") && !(value instanceof Operand && value.rank === 2);
    return raw.BiasAdd(value, bias, { data_format: isFirst ? "NCHW" : "NHWC" });
  },
);

type Rearrange = <D extends DType = "float32">(
  input: Input<D>,
  blockSize: number,
  options?: DataFormatOptions,
) => Tensor<D>;

const rearrange = (name: string, op: typeof raw.DepthToSpace): Rearrange =>
  defineDirect<Rearrange>(name, ["dataFormat"], (input, block_size, { dataFormat } = {}) =>
    dataFormat == null || dataFormat === "NHWC"
      ? op(input, { block_size })
      : tidy(() => inLayout(tensorOf(input), layoutOf(2, dataFormat), (x) => op(x, { block_size }))),
  );

/** Spreads each pixel's channels over a square of pixels. */
export const depthToSpace: Rearrange = rearrange("nn.depthToSpace", raw.DepthToSpace);
/** Gathers each square of pixels into the channels of one. */
export const spaceToDepth: Rearrange = rearrange("nn.spaceToDepth", raw.SpaceToDepth);
