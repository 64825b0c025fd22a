import process from "node:process";
import { JOBS } from "./jobs.ts";

export interface Cost {
  seconds: number;
  /** How far resident memory rose above idle. */
  bytes: number;
}

const { size, run } = JOBS[process.argv[2]!]!;

function time(size: number): number {
  const start = performance.now();
  run(size);
  return (performance.now() - start) / 1000;
}

run(100);
const idle = process.memoryUsage.rss();

/** Memory is that of the first run, before garbage piles up. Time is the best, with the engine warm. */
function cost(size: number, repeats: number): Cost {
  const first = time(size);
  const bytes = process.resourceUsage().maxRSS * 1024 - idle;
  return { bytes, seconds: Math.min(first, ...Array.from({ length: repeats }, () => time(size))) };
}

console.log(JSON.stringify([cost(size, 4), cost(10 * size, 1)]));
