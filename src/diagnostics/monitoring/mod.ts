export { captureLogs, type LogMessage } from "./logs.ts";
export type { Labels, Metric, MetricOptions } from "./metric.ts";
export { type Monitoring, monitoring } from "./monitoring.ts";
export type { Sampler, SamplerOptions, Samples } from "./sampler.ts";
export type { Counter, Gauge } from "./scalars.ts";
