export type { FreezeOptions } from "./freeze.ts";
export type { GrapplerOptions, GrapplerPass } from "./grappler.ts";
export * as optimize from "./optimize.ts";
export type { GraphLike } from "./source.ts";
export type { StripOptions } from "./strip.ts";
export type {
  FoldBatchNormsOptions,
  QuantizedTrainingOptions,
  QuantizeWeightsOptions,
} from "./transforms/mod.ts";
