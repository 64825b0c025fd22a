export type {
  FoldBatchNormsOptions,
  QuantizedTrainingOptions,
  QuantizeWeightsOptions,
} from "../../graphdef/passes/mod.ts";
export type { FreezeOptions } from "./freeze.ts";
export type { GraphLike } from "./graph_like.ts";
export type { GrapplerOptions, GrapplerPass } from "./grappler.ts";
export * as optimize from "./optimize.ts";
export type { StripOptions } from "./strip.ts";
