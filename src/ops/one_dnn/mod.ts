/** Other ops in place of those that oneDNN gets wrong. They give the same result with it or without. */
import { emptyConvolution } from "./empty_convolution.ts";
import { emptyPoolGradient } from "./empty_pool.ts";
import { maximum } from "./leaky_relu.ts";
import { pad } from "./pad.ts";
import { batchMatMul, einsum } from "./products.ts";
import type { Workaround } from "./workaround.ts";

const CONVOLUTIONS = ["Conv2D", "Conv3D", "DepthwiseConv2dNative"];

/** The ops that are safe on an empty batch only where the graph's shapes show it to be empty. */
export const MINDS_EMPTY_BATCH: ReadonlySet<string> = new Set([
  ...CONVOLUTIONS,
  "MaxPool",
  "MaxPool3D",
  "MaxPoolGrad",
  "MaxPool3DGrad",
]);

/** For every graph. A loaded one seldom says its sizes, and mending each convolution would undo all fusion. */
export const GRAPH_WORKAROUNDS: ReadonlyMap<string, Workaround> = new Map([
  ["BatchMatMulV2", batchMatMul],
  ["Einsum", einsum],
  ["MaxPoolGrad", emptyPoolGradient],
  ["MaxPool3DGrad", emptyPoolGradient],
]);

export const EAGER_WORKAROUNDS: ReadonlyMap<string, Workaround> = new Map([
  ...GRAPH_WORKAROUNDS,
  ...CONVOLUTIONS.map((op) => [op, emptyConvolution] as const),
]);

/** For traces, which Grappler fuses. Sessions and models see their whole graph, and find the `Pad` that matters. */
export const TRACE_WORKAROUNDS: ReadonlyMap<string, Workaround> = new Map([
  ...EAGER_WORKAROUNDS,
  ["Maximum", maximum],
  ["Pad", pad],
]);
