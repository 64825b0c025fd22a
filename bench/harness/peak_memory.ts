import { existsSync, readFileSync } from "node:fs";
import process from "node:process";

const STATUS = "/proc/self/status";

/** The most resident memory that this process has had, in bytes. */
export function peakMemory(): number {
  // On Linux, maxRSS starts from that of the process that started this one.
  const own = existsSync(STATUS) ? /VmHWM:\s*(\d+)/.exec(readFileSync(STATUS, "utf8"))?.[1] : undefined;
  return 1024 * Number(own ?? process.resourceUsage().maxRSS);
}
