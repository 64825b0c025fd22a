import process from "node:process";
import * as tf from "../../mod.ts";
import { serve } from "../harness/serve.ts";

const path = process.argv[2]!;

/** How far resident memory rises during one pass, in bytes, sampled after every megabyte. */
function peakGrowth(): number {
  const idle = process.memoryUsage.rss();
  let [peak, unsampled] = [idle, 0];
  for (const record of tf.readRecords(path)) {
    unsampled += record.length;
    if (unsampled < 1e6) continue;
    peak = Math.max(peak, process.memoryUsage.rss());
    unsampled = 0;
  }
  return peak - idle;
}

/** Each round goes on where the last one stopped, and starts again at the file's end. */
function read(): (count: number) => void {
  let records = tf.readRecords(path);
  return (count) => {
    while (count > 0) {
      if (records.next().done) records = tf.readRecords(path);
      else count--;
    }
  };
}

if (process.argv[3] === "memory") console.log(String(peakGrowth()));
else await serve({ read });
