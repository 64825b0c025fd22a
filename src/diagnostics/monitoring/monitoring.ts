import { sampler } from "./sampler.ts";
import { boolGauge, counter, intGauge, stringGauge } from "./scalars.ts";

/** The kinds of metric. */
export interface Monitoring {
  readonly counter: typeof counter;
  readonly intGauge: typeof intGauge;
  readonly stringGauge: typeof stringGauge;
  readonly boolGauge: typeof boolGauge;
  readonly sampler: typeof sampler;
}

/**
 * Counters, gauges and samplers in TensorFlow's registry of metrics.
 *
 * @example
 * ```ts
 * using requests = tf.monitoring.counter("/app/requests", { labels: ["model"] });
 * requests.increment(1, { model: "mnist" });
 * requests.value({ model: "mnist" }); // 1
 * ```
 */
export const monitoring: Monitoring = { counter, intGauge, stringGauge, boolGauge, sampler };
