/**
 * Running a SavedModel. Every side has TensorFlow's default thread pools, is given its input tensors, and
 * makes and frees each result. This package keeps short runs, and runs under load, off the inter-op pool,
 * so C is timed both ways: "C" has no run options, and "C inline" has the same one as we do.
 * Ours is from `tf.loadSavedModel`, and so runs the same graph, except where it is "optimized" by `tf.loadModel`.
 */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { Field, type Target } from "../harness/compare.ts";
import { bun, c, deno, python, SHARED } from "../harness/launch.ts";
import { underEachRuntime } from "../harness/one_shot.ts";
import { heading, judge } from "../harness/verdicts.ts";

const MODELS = join(SHARED, "fixtures/models");

if (existsSync(MODELS)) await measure();
else console.log(`\nSessions: absent (no ${MODELS})`);

async function measure(): Promise<void> {
  using field = new Field({
    C: c("session/peer.c", MODELS),
    "C inline": c("session/peer.c", MODELS, "inline"),
    Bun: bun("session/ours.ts", MODELS),
    Deno: deno("session/ours.ts", MODELS),
    Python: python("session/peer.py", MODELS),
  });

  await field.compare("model.run of a tiny model", { work: "run", count: 2000 }, [
    ...againstC(1.2),
    ["Bun", "Python", 0.5],
    ["Deno", "Python", 0.5],
    ["Bun:values", "C"],
    ["Deno:values", "C"],
  ]);
  await field.compare("runAsync of a CNN on 8 images, 4 at a time", { work: "cnnLoad", count: 200 }, [
    ...againstC(1.1),
    ["Bun:optimized", "C inline", 1.1],
    ["Deno:optimized", "C inline", 1.1],
  ]);
  await field.compare(
    "runAsync of a tiny model, 4 at a time",
    { work: "tinyLoad", count: 2000 },
    againstC(1 / 0.9),
  );

  heading("The longest gap in a 5 ms timer during half a second of runAsync");
  for await (const [subject, gap] of underEachRuntime<number>("session/ours.ts", MODELS, "timer"))
    judge({ subject, figure: `${gap.toFixed(1)} ms`, target: "50 ms", met: gap < 50 });

  await field.flat("10,000 runs", { work: "run", count: 10_000 });
  await field.flat("10,000 async runs", { work: "tinyLoad", count: 10_000 });
  await field.flat("200 cycles of load, run and dispose", { work: "cycle", count: 200 });
}

function againstC(most: number): Target[] {
  return ["C", "C inline"].flatMap((peer) => ["Bun", "Deno"].map((ours) => [ours, peer, most] as const));
}
