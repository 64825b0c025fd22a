/** Running a SavedModel. Every side is given its input tensors, and makes and frees each result. */
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { Field, verdict } from "../harness/compare.ts";
import { bun, c, deno, python, SHARED } from "../harness/launch.ts";

const MODELS = join(SHARED, "fixtures/models");

if (existsSync(MODELS)) await measure();
else console.log(`\nSessions: absent (no ${MODELS})`);

async function measure(): Promise<void> {
  using field = new Field({
    C: c("session/peer.c", MODELS),
    Bun: bun("session/ours.ts", MODELS),
    Deno: deno("session/ours.ts", MODELS),
    Python: python("session/peer.py", MODELS),
  });

  await field.compare("model.run of a tiny model", { work: "run", count: 2000 }, [
    ["Bun", "C", 1.2],
    ["Deno", "C", 1.2],
    ["Bun", "Python", 0.5],
    ["Deno", "Python", 0.5],
    ["Bun:values", "C"],
    ["Deno:values", "C"],
  ]);
  await field.compare("runAsync of a CNN on 8 images, 4 at a time", { work: "cnnLoad", count: 300 }, [
    ["Bun", "C", 1 / 0.9],
    ["Deno", "C", 1 / 0.9],
  ]);
  await field.compare("runAsync of a tiny model, 4 at a time", { work: "tinyLoad", count: 2000 }, [
    ["Bun", "C"],
    ["Deno", "C"],
  ]);
  reportTimerGaps();
  await field.flat("10,000 runs", { work: "run", count: 10_000 });
  await field.flat("10,000 async runs", { work: "tinyLoad", count: 10_000 });
  await field.flat("200 cycles of load, run and dispose", { work: "cycle", count: 200 });
}

function reportTimerGaps(): void {
  console.log("\nThe longest gap in a 5 ms timer during half a second of runAsync");
  for (const [name, start] of Object.entries({ Bun: bun, Deno: deno })) {
    const launch = start("session/ours.ts", MODELS, "timer");
    if ("absent" in launch) continue;
    const [command, ...args] = launch.command;
    const { stdout } = spawnSync(command!, args, {
      encoding: "utf8",
      env: { ...process.env, ...launch.env, NO_COLOR: "1" },
    });
    const gap = Number.parseFloat(stdout);
    console.log(`  ${name.padEnd(30)}${gap.toFixed(1)} ms  ${verdict(gap < 50, "50 ms")}`);
  }
}
