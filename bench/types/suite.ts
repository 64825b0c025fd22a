/** Type-checking a ten-line script, with nothing remembered from an earlier check of it. */
import { copyFileSync, mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { duration, quantile, ROUNDS } from "../harness/compare.ts";
import { DENO, OUT, ROOT } from "../harness/launch.ts";
import { runOnce } from "../harness/one_shot.ts";
import { heading, judge } from "../harness/verdicts.ts";

const HERE = join(ROOT, "bench/types");

async function tsc(): Promise<number> {
  return (await runOnce({ command: [join(ROOT, "node_modules/.bin/tsc"), "-p", HERE] })).end;
}

/** Deno skips a file that it has checked, so each round has a new one, as deep in the tree as the script. */
async function denoCheck(): Promise<number> {
  const copy = join(OUT, `script_${Date.now()}.ts`);
  mkdirSync(OUT, { recursive: true });
  copyFileSync(join(HERE, "script.ts"), copy);
  try {
    return (await runOnce({ command: [DENO, "check", copy] })).end;
  } finally {
    rmSync(copy);
  }
}

heading("Type-checking a ten-line script");
for (const [subject, check] of Object.entries({ tsc, "deno check": denoCheck })) {
  const times: number[] = [];
  while (times.length < Math.min(ROUNDS, 3)) times.push(await check());
  const [least, median, most] = [0, 0.5, 1].map((q) => duration(quantile(times, q)));
  judge({ subject, figure: `${median} (${least} to ${most})`, target: "2 s", met: quantile(times, 0.5) < 2 });
}
