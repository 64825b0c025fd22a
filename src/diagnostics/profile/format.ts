/** A profile as tables for a terminal. */
import { table } from "../../base/table.ts";
import type { OpProfile } from "./recording.ts";
import type { Profile } from "./report.ts";

const FIGURES = ["Calls", "Time", "Share", "Memory", "FLOPs"];

export function showMs(ms: number): string {
  if (ms >= 1000) return `${(ms / 1000).toFixed(2)} s`;
  return ms >= 1 ? `${ms.toFixed(2)} ms` : `${(ms * 1000).toFixed(1)} µs`;
}

/** Such as "1.25 MB". */
export function showAmount(amount: number, unit = ""): string {
  const prefixes = ["", "k", "M", "G", "T"];
  const power = Math.min(prefixes.length - 1, Math.floor(Math.log10(Math.max(1, amount)) / 3));
  return `${Number((amount / 1000 ** power).toPrecision(3))} ${prefixes[power]}${unit}`.trimEnd();
}

export function summary({ ops, opMs, wallMs, flops, peakBytes }: Profile): string {
  const calls = ops.reduce((sum, { calls }) => sum + calls, 0);
  const work = `${showAmount(flops, "FLOPs")}, peak memory ${showAmount(peakBytes, "B")}`;
  return `${calls} op${calls === 1 ? "" : "s"} took ${showMs(opMs)} of ${showMs(wallMs)}: ${work}`;
}

/** The `top` slowest ops, then the `top` slowest nodes. */
export function tables({ ops, nodes, opMs }: Profile, top: number): string[] {
  if (ops.length === 0) return [];
  const figures = ({ calls, ms, bytes, flops }: OpProfile) => [
    `${calls}`,
    showMs(ms),
    `${((100 * ms) / (opMs || 1)).toFixed(1)}%`,
    showAmount(bytes, "B"),
    flops > 0 ? showAmount(flops) : "-",
  ];
  const byOp = ops.map((row) => [...figures(row), row.op]);
  const byNode = nodes.map((row) => [...figures(row), row.op, `${row.source}: ${row.node}`]);
  const options = { right: [...FIGURES.keys()], most: top };
  return [
    table(byOp, { ...options, heading: [...FIGURES, "Op"] }),
    table(byNode, { ...options, heading: [...FIGURES, "Op", "Node"] }),
  ];
}
