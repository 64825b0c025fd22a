/** The cost of one unit of a job at ten times its usual size, over that at its usual size. */
import { duration } from "../harness/compare.ts";
import { underEachRuntime } from "../harness/one_shot.ts";
import { heading, judge } from "../harness/verdicts.ts";
import { JOBS } from "./jobs.ts";
import type { Cost } from "./ours.ts";

/** Linear growth gives 1 and quadratic growth 10. The room is for caches and for the collector. */
const MOST = 2;
/** Resident memory moves in steps, so a smaller rise counts as this. */
const LEAST_BYTES = 4e6;

const megabytes = (bytes: number) => `${(bytes / 1e6).toFixed(0)} MB`;

function judgeGrowth(subject: string, growth: number, sizes: string[], most = MOST): void {
  const ratio = growth / 10;
  const figure = `${ratio.toFixed(2)} per unit (${sizes.join(" to ")})`;
  judge({ subject, figure, target: most.toFixed(2), met: ratio <= most });
}

for (const [job, { title, size, most }] of Object.entries(JOBS)) {
  heading(`From ${size.toLocaleString("en")} to ${(10 * size).toLocaleString("en")} ${title}`);
  for await (const [name, [usual, large]] of underEachRuntime<[Cost, Cost]>("scaling/ours.ts", job)) {
    judgeGrowth(
      `${name} time`,
      large.seconds / usual.seconds,
      [usual.seconds, large.seconds].map(duration),
      most,
    );
    const growth = large.bytes / Math.max(usual.bytes, LEAST_BYTES);
    judgeGrowth(`${name} memory`, growth, [usual.bytes, large.bytes].map(megabytes));
  }
}
