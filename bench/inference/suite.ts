/**
 * Keras's own networks, with random weights: one run on an image that is a tensor already, with the scores read out.
 * A model from `tf.loadModel` optimizes itself in the rounds that warm up.
 */
import { Field } from "../harness/compare.ts";
import { bun, deno, python } from "../harness/launch.ts";
import { runOnce } from "../harness/one_shot.ts";
import { onnxruntime } from "../harness/onnxruntime.ts";
import { heading, judge, row } from "../harness/verdicts.ts";
import type { Costs } from "./costs.ts";
import { models } from "./models.ts";

const USUAL_BATCH = 8;
const RUNS = { work: "saved", count: 20 };

const folder = models();
if (typeof folder !== "string") console.log(`\nInference: absent (${folder.absent})`);
else {
  await onAllThreads(folder);
  await onOneThread(folder);
  await costsOf(folder, "MobileNetV2", "mobilenet");
  const [usual, large] = await costsOf(folder, "ResNet50", "resnet", [USUAL_BATCH, 10 * USUAL_BATCH]);
  if (usual && large) {
    heading(`ResNet50, for each row of ${10 * USUAL_BATCH} against each of ${USUAL_BATCH}`);
    perRow("Time", [large.ms, usual.ms], "ms");
    perRow("Peak memory above idle", [large.bytes / 2 ** 20, usual.bytes / 2 ** 20], "MB");
  }
}

async function onAllThreads(folder: string): Promise<void> {
  using field = new Field({
    Bun: bun("inference/ours.ts", folder, "0"),
    Deno: deno("inference/ours.ts", folder, "0"),
    Python: python("inference/peer.py", folder),
    onnxruntime: onnxruntime("inference/onnxruntime.cjs", folder, "0"),
  });
  await field.compare("MobileNetV2 on all threads", RUNS, [
    ...["Bun", "Bun:keras", "Deno"].flatMap((ours) => [
      [ours, "Bun:folded", 1.1] as const,
      [ours, "Python", 0.65] as const,
      [ours, "onnxruntime", 1] as const,
    ]),
    ["Bun", "Bun:plain"],
  ]);
}

async function onOneThread(folder: string): Promise<void> {
  using field = new Field({
    Bun: bun("inference/ours.ts", folder, "1"),
    onnxruntime: onnxruntime("inference/onnxruntime.cjs", folder, "1"),
  });
  await field.compare("MobileNetV2 on one thread", RUNS, [
    ["Bun", "onnxruntime", 1],
    ["Bun:keras", "onnxruntime", 1],
  ]);
}

async function costsOf(
  folder: string,
  title: string,
  name: string,
  sizes: number[] = [],
): Promise<Costs["batches"]> {
  heading(`${title} optimizing itself under runAsync, in Bun`);
  const launch = bun("inference/costs.ts", folder, name, ...sizes.map(String));
  if ("absent" in launch) return [];
  const { optimizingMs, longestGapMs, rss, batches }: Costs = JSON.parse((await runOnce(launch)).stdout);
  row("From the first result", `${optimizingMs.toFixed(0)} ms`);
  row("The longest gap in a timer", `${longestGapMs.toFixed(0)} ms`);
  row("Memory before, at most, after", rss.map((bytes) => `${(bytes / 2 ** 20).toFixed(0)} MB`).join(", "));
  return batches;
}

function perRow(subject: string, [large, usual]: [number, number], unit: string): void {
  const figure = `${(large / usual).toFixed(2)} (${large.toFixed(1)} against ${usual.toFixed(1)} ${unit})`;
  judge({ subject, figure, target: "1.20", met: large <= 1.2 * usual });
}
