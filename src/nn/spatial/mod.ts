export * from "./conv.ts";
export * from "./conv_transpose.ts";
export * from "./depthwise.ts";
export * from "./global_pooling.ts";
export * from "./margins.ts";
export * from "./pooling.ts";
export { UpSampling1D, UpSampling2D, UpSampling3D, type UpSamplingOptions } from "./upsampling.ts";
