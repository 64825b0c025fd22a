/** Events in Chrome's trace format, which Perfetto opens. */
import type { ProfileEvent } from "./recording.ts";

/** Each source is a process. Slices on one thread may not overlap, so ops that ran side by side get a lane each. */
export function chromeTrace(events: readonly ProfileEvent[]): string {
  const processes = new Map<string, { pid: number; laneEnds: number[] }>();
  const traceEvents: object[] = [];
  for (const { op, node, source, startMs, ms, bytes, flops } of events) {
    if (!processes.has(source)) {
      const pid = processes.size + 1;
      processes.set(source, { pid, laneEnds: [] });
      traceEvents.push({ ph: "M", name: "process_name", pid, args: { name: source } });
    }
    const { pid, laneEnds } = processes.get(source)!;
    const [start, duration] = [Math.round(startMs * 1e6), Math.round(ms * 1e6)];
    const free = laneEnds.findIndex((end) => end <= start);
    const lane = free < 0 ? laneEnds.length : free;
    laneEnds[lane] = start + duration;
    const slice = { ph: "X", cat: "op", name: op, ts: start / 1000, dur: duration / 1000 };
    traceEvents.push({ ...slice, pid, tid: pid * 1000 + lane, args: { node, bytes, flops } });
  }
  return JSON.stringify({ traceEvents, displayTimeUnit: "ms" });
}
