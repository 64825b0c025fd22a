/** Counters, gauges and samplers: `eager/c_api_experimental.h`. */
import { symbols } from "../library.ts";
import type { CType, Pointer } from "../runtime/native.ts";

export const cells = symbols({
  TFE_MonitoringCounterCellIncrementBy: [["pointer", "i64"], "void"],
  TFE_MonitoringCounterCellValue: [["pointer"], "i64"],
  TFE_MonitoringIntGaugeCellSet: [["pointer", "i64"], "void"],
  TFE_MonitoringIntGaugeCellValue: [["pointer"], "i64"],
  TFE_MonitoringStringGaugeCellSet: [["pointer", "buffer"], "void"],
  TFE_MonitoringStringGaugeCellValue: [["pointer", "pointer"], "void"],
  TFE_MonitoringBoolGaugeCellSet: [["pointer", "u8"], "void"],
  TFE_MonitoringBoolGaugeCellValue: [["pointer"], "u8"],
  TFE_MonitoringSamplerCellAdd: [["pointer", "f64"], "void"],
  TFE_MonitoringSamplerCellValue: [["pointer", "pointer"], "void"],
  TFE_MonitoringNewExponentialBuckets: [["f64", "f64", "i32"], "pointer"],
  TFE_MonitoringDeleteBuckets: [["pointer"], "void"],
});

export type MetricKind = "Counter" | "IntGauge" | "StringGauge" | "BoolGauge" | "Sampler";

/** The three functions that C has for each kind of metric and number of labels. */
export interface MetricSymbols {
  /** Takes the name, a sampler's buckets, a status, the description and the labels' names. */
  create(...args: (Pointer | Uint8Array)[]): Pointer;
  cell(metric: Pointer, ...labels: Uint8Array[]): Pointer;
  delete(metric: Pointer): void;
}

const bound = new Map<string, MetricSymbols>();

export function metricSymbols(kind: MetricKind, labelCount: number): MetricSymbols {
  const bind = (verb: string, parameters: CType[], result: CType) => {
    const name = `TFE_Monitoring${verb}${kind}${labelCount}`;
    const table = symbols({ [name]: [parameters, result] });
    return (...args: (Pointer | Uint8Array)[]) => table[name]!(...args) as Pointer;
  };
  const labels = new Array<CType>(labelCount).fill("buffer");
  const buckets: CType[] = kind === "Sampler" ? ["pointer"] : [];
  const found = bound.get(kind + labelCount) ?? {
    create: bind("New", ["buffer", ...buckets, "pointer", "buffer", ...labels], "pointer"),
    cell: bind("GetCell", ["pointer", ...labels], "pointer"),
    delete: bind("Delete", ["pointer"], "void"),
  };
  bound.set(kind + labelCount, found);
  return found;
}
