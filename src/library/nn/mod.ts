export {
  type ConvTransposeOptions,
  conv1dTranspose,
  conv2dTranspose,
  conv3dTranspose,
} from "./conv_transpose.ts";
export {
  type ConvOptions,
  conv1d,
  conv2d,
  conv3d,
  convolution,
  depthwiseConv2d,
  type SlidingOptions,
  separableConv2d,
} from "./convolution.ts";
export * from "./cross_entropy.ts";
export * from "./ctc.ts";
export * from "./elementwise.ts";
export * from "./embedding.ts";
export type { DataFormat, DataFormatOptions } from "./layout.ts";
export * from "./normalization.ts";
export * from "./pooling.ts";
export type { Padding, PaddingMode, PerAxis } from "./window.ts";
