/** Counters and gauges. */
import { fillBuffer } from "../../../ffi/buffer.ts";
import { invalid } from "../../../ffi/error.ts";
import { cString } from "../../../ffi/memory.ts";
import type { Pointer } from "../../../ffi/runtime/native.ts";
import { cells, type MetricKind } from "../../../ffi/symbols/monitoring.ts";
import { show } from "../../../meta/show.ts";
import { checkOptions } from "../../base/options.ts";
import { type Labels, type Metric, type MetricOptions, register } from "./metric.ts";

/** A total that only grows. */
export interface Counter extends Metric {
  /** Adds a whole number, by default 1. */
  increment(amount?: number, labels?: Labels): void;
  value(labels?: Labels): number;
}

/** A value that is set. It starts as 0, "" or `false`. */
export interface Gauge<T> extends Metric {
  set(value: T, labels?: Labels): void;
  value(labels?: Labels): T;
}

interface GaugeKind<T> {
  readonly kind: MetricKind;
  readonly expected: string;
  accepts(value: unknown): boolean;
  write(cell: Pointer, value: T): void;
  read(cell: Pointer): T;
}

const OPTIONS = ["description", "labels"];

/** Registers a counter. */
export function counter(name: string, options: MetricOptions = {}): Counter {
  checkOptions("create a counter", options, OPTIONS);
  const { metric, cell } = register(name, { ...options, kind: "Counter" });
  const value = (labels?: Labels) => Number(cells.TFE_MonitoringCounterCellValue(cell(labels)));
  return {
    ...metric,
    value,
    increment(amount = 1, labels) {
      if (!Number.isSafeInteger(amount) || amount < 0 || !Number.isSafeInteger(value(labels) + amount))
        throw invalid(
          `Cannot increment ${show(name)}: it takes a whole number from 0 up that keeps the total under 2^53, not ${show(amount)}`,
        );
      cells.TFE_MonitoringCounterCellIncrementBy(cell(labels), BigInt(amount));
    },
  };
}

function gauge<T>(
  name: string,
  options: MetricOptions,
  { kind, expected, accepts, write, read }: GaugeKind<T>,
): Gauge<T> {
  checkOptions("create a gauge", options, OPTIONS);
  const { metric, cell } = register(name, { ...options, kind });
  return {
    ...metric,
    value: (labels) => read(cell(labels)),
    set(value, labels) {
      if (!accepts(value))
        throw invalid(`Cannot set ${show(name)}: it takes ${expected}, not ${show(value)}`);
      write(cell(labels), value);
    },
  };
}

/** Registers a gauge of integers. */
export function intGauge(name: string, options: MetricOptions = {}): Gauge<number> {
  return gauge<number>(name, options, {
    kind: "IntGauge",
    expected: "a safe integer",
    accepts: Number.isSafeInteger,
    write: (cell, value) => cells.TFE_MonitoringIntGaugeCellSet(cell, BigInt(value)),
    read: (cell) => Number(cells.TFE_MonitoringIntGaugeCellValue(cell)),
  });
}

/** Registers a gauge of strings. */
export function stringGauge(name: string, options: MetricOptions = {}): Gauge<string> {
  const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  return gauge<string>(name, options, {
    kind: "StringGauge",
    expected: "a string",
    accepts: (value) => typeof value === "string",
    write: (cell, value) => cells.TFE_MonitoringStringGaugeCellSet(cell, cString(value)),
    read: (cell) =>
      decoder.decode(fillBuffer((buffer) => cells.TFE_MonitoringStringGaugeCellValue(cell, buffer))),
  });
}

/** Registers a gauge of booleans. */
export function boolGauge(name: string, options: MetricOptions = {}): Gauge<boolean> {
  return gauge<boolean>(name, options, {
    kind: "BoolGauge",
    expected: "true or false",
    accepts: (value) => typeof value === "boolean",
    write: (cell, value) => cells.TFE_MonitoringBoolGaugeCellSet(cell, Number(value)),
    read: (cell) => cells.TFE_MonitoringBoolGaugeCellValue(cell) !== 0,
  });
}
