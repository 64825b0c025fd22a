import process from "node:process";
import * as tf from "../../mod.ts";
import { peakMemory } from "../harness/peak_memory.ts";
import { serve } from "../harness/serve.ts";

const path = process.argv[2]!;

/** How far the peak of resident memory rises while a .npy file is read, in bytes. */
function peakGrowth(): number {
  tf.tensor("warm").dispose();
  const idle = process.memoryUsage.rss();
  tf.readNpy(path).dispose();
  return peakMemory() - idle;
}

/** Each pass starts from the path, so that it includes finding the columns' types. */
const passes = (size: number, buffer?: number) => () => (count: number) => {
  for (let pass = 0; pass < count; pass++) {
    using rows = tf.Dataset.fromCsv(path, { label: "label" });
    using batches = (buffer ? rows.shuffle(buffer) : rows).batch(size);
    for (using _ of batches);
  }
};

if (path.endsWith(".npy")) console.log(String(peakGrowth()));
else await serve({ large: passes(1024), shuffled: passes(1024, 10_000) });
