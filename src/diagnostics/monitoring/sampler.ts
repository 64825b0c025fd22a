/** Samplers: histograms with exponential buckets. */
import { fillBuffer } from "../../../ffi/buffer.ts";
import { invalid } from "../../../ffi/error.ts";
import { cells } from "../../../ffi/symbols/monitoring.ts";
import { decode } from "../../../meta/protos/mod.ts";
import { show } from "../../../meta/show.ts";
import { checkOptions } from "../../base/options.ts";
import { type Labels, type Metric, type MetricOptions, register } from "./metric.ts";

/** The options of `monitoring.sampler`. */
export interface SamplerOptions extends MetricOptions {
  /** `count` limits, from `scale` up, each `growth` times the last. By default 32, from 1, doubling. */
  buckets?: { scale?: number; growth?: number; count?: number };
}

/** What a sampler has seen. */
export interface Samples {
  readonly count: number;
  readonly sum: number;
  readonly sumOfSquares: number;
  /** `null` before the first sample. */
  readonly min: number | null;
  readonly max: number | null;
  /** Each counts the samples under its limit that no earlier one does. The last limit is `Number.MAX_VALUE`. */
  readonly buckets: { readonly limit: number; readonly count: number }[];
}

/** A histogram. */
export interface Sampler extends Metric {
  add(sample: number, labels?: Labels): void;
  value(labels?: Labels): Samples;
}

const ATTEMPT = "create a sampler";
const MAX_BUCKETS = 10_000;

/** TensorFlow aborts unless the limits, as it rounds them, rise strictly. */
function areValid(scale: number, growth: number, count: number): boolean {
  if (!Number.isInteger(count) || count < 1 || count > MAX_BUCKETS) return false;
  if (!(Number.isFinite(scale) && Number.isFinite(growth) && growth > 1)) return false;
  for (
    let [i, previous, limit] = [0, 0, scale];
    i < count;
    [i, previous, limit] = [i + 1, limit, limit * growth]
  )
    if (!(limit > previous && limit < Number.MAX_VALUE)) return false;
  // A subnormal is zero to a thread that flushes them.
  return scale >= 2 ** -1022;
}

/** Registers a sampler. */
export function sampler(name: string, options: SamplerOptions = {}): Sampler {
  checkOptions(ATTEMPT, options, ["description", "labels", "buckets"]);
  const { buckets: setting = {}, ...rest } = options;
  checkOptions(ATTEMPT, setting, ["scale", "growth", "count"]);
  const { scale = 1, growth = 2, count = 32 } = setting;
  if (!areValid(scale, growth, count)) {
    throw invalid(
      `Cannot ${ATTEMPT}: buckets need a scale over 0, a growth over 1 and a count from 1 to ${MAX_BUCKETS} that keep every limit finite, not ${[scale, growth, count].map(show).join(", ")}`,
    );
  }
  const buckets = cells.TFE_MonitoringNewExponentialBuckets(scale, growth, count);
  using _ = { [Symbol.dispose]: () => cells.TFE_MonitoringDeleteBuckets(buckets) };
  const { metric, cell } = register(name, { ...rest, kind: "Sampler", buckets });
  return {
    ...metric,
    add(sample, labels) {
      // TensorFlow would count any other past the end of its buckets.
      if (!Number.isFinite(sample) || sample === Number.MAX_VALUE)
        throw invalid(
          `Cannot add to ${show(name)}: it takes a finite number under Number.MAX_VALUE, not ${show(sample)}`,
        );
      cells.TFE_MonitoringSamplerCellAdd(cell(labels), sample);
    },
    value(labels) {
      const bytes = fillBuffer((buffer) => cells.TFE_MonitoringSamplerCellValue(cell(labels), buffer));
      const { num, sum, sum_squares, min, max, bucket, bucket_limit } = decode("HistogramProto", bytes);
      return {
        count: num,
        sum,
        sumOfSquares: sum_squares,
        min: num > 0 ? min : null,
        max: num > 0 ? max : null,
        buckets: bucket_limit.map((limit, i) => ({ limit, count: bucket[i]! })),
      };
    },
  };
}
