import process from "node:process";
import { peakMemory } from "../harness/peak_memory.ts";
import { JOBS } from "./jobs.ts";

export interface Cost {
  /** Of processor time, which other programs disturb less than they do the clock. */
  seconds: number;
  /** How far resident memory rose above idle. */
  bytes: number;
}

const { size, run } = JOBS[process.argv[2]!]!;

function time(size: number): number {
  const start = process.cpuUsage();
  run(size);
  const { user, system } = process.cpuUsage(start);
  return (user + system) / 1e6;
}

run(100);
const idle = process.memoryUsage.rss();

/** Memory is that of the first run, before garbage piles up. Time is the best, with the engine warm. */
function cost(size: number, repeats: number): Cost {
  const first = time(size);
  const bytes = peakMemory() - idle;
  return { bytes, seconds: Math.min(first, ...Array.from({ length: repeats }, () => time(size))) };
}

console.log(JSON.stringify([cost(size, 3), cost(10 * size, 1)]));
