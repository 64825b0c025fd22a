/** Other ops in place of those that oneDNN gets wrong. They give the same result with it or without. */
import { emptyConvolution } from "./empty_convolution.ts";
import { pad } from "./pad.ts";
import { batchMatMul, einsum } from "./products.ts";
import type { Workaround } from "./workaround.ts";

export const CONVOLUTIONS: readonly string[] = ["Conv2D", "Conv3D", "DepthwiseConv2dNative"];

/** For every graph. A loaded one seldom says its sizes, and mending each convolution would undo all fusion. */
export const GRAPH_WORKAROUNDS: ReadonlyMap<string, Workaround> = new Map([
  ["BatchMatMulV2", batchMatMul],
  ["Einsum", einsum],
]);

export const EAGER_WORKAROUNDS: ReadonlyMap<string, Workaround> = new Map([
  ...GRAPH_WORKAROUNDS,
  ...CONVOLUTIONS.map((op) => [op, emptyConvolution] as const),
]);

/** Sessions and models see their whole graph, and look for a `Pad` that does reach a convolution. */
export const TRACE_WORKAROUNDS: ReadonlyMap<string, Workaround> = new Map([
  ...EAGER_WORKAROUNDS,
  ["Pad", pad],
]);
