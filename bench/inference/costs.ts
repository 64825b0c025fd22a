/** Prints what a model costs as it optimizes itself under `runAsync`, and then what each batch size costs. */
import { join } from "node:path";
import process from "node:process";
import { sweep, trimHeap } from "../../ffi/reclaim.ts";
import * as tf from "../../mod.ts";
import { partsOf } from "../../src/model/model.ts";

export interface Costs {
  /** Milliseconds from the first result to the first optimized one, and the longest gap in a timer meanwhile. */
  optimizingMs: number;
  longestGapMs: number;
  /** Resident bytes before, at the most, and after. */
  rss: [number, number, number];
  /** For each row: the least milliseconds, and the most bytes above idle. */
  batches: { ms: number; bytes: number }[];
}

const [folder = "", name = "", ...sizes] = process.argv.slice(2);
const model = tf.loadModel(join(folder, name));
const [input] = Object.keys(model.signatures.serving_default!.inputs);

async function run(rows: number): Promise<number> {
  using images = tf.ones([rows, 224, 224, 3]);
  const start = performance.now();
  using _ = await model.runAsync({ [input!]: images });
  return performance.now() - start;
}

function idle(): number {
  sweep();
  trimHeap();
  return process.memoryUsage.rss();
}

async function watching(action: () => Promise<void>) {
  const start = performance.now();
  let [last, gap, peak] = [start, 0, 0];
  const timer = setInterval(() => {
    gap = Math.max(gap, performance.now() - last);
    peak = Math.max(peak, process.memoryUsage.rss());
    last = performance.now();
  }, 2);
  await action();
  clearInterval(timer);
  return { ms: performance.now() - start, gap, peak };
}

await run(1);
const before = idle();
const { ms, gap, peak } = await watching(async () => {
  while (partsOf(model).optimizer!.copies === 0) await run(1);
  await run(1);
});
const costs: Costs = { optimizingMs: ms, longestGapMs: gap, rss: [before, peak, idle()], batches: [] };
for (const rows of sizes.map(Number)) {
  const [base, times] = [idle(), [] as number[]];
  const { peak } = await watching(async () => {
    for (let i = 0; i < 2; i++) times.push(await run(rows));
  });
  costs.batches.push({ ms: Math.min(...times) / rows, bytes: (peak - base) / rows });
}
console.log(JSON.stringify(costs));
