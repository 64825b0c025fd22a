/** From starting a process to its first result, loading the source included. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { ROUNDS, report } from "../harness/compare.ts";
import type { Launch } from "../harness/contestant.ts";
import { bun, deno } from "../harness/launch.ts";

const launches: Record<string, Launch> = {
  Bun: bun("startup/ours.ts"),
  "bare Bun": bun("startup/bare.js"),
  Deno: deno("startup/ours.ts"),
  "bare Deno": deno("startup/bare.js"),
};

async function secondsToFirstLine(
  [command, ...args]: string[],
  env?: Record<string, string>,
): Promise<number> {
  const start = performance.now();
  const child = spawn(command!, args, { env: { ...process.env, TF_CPP_MIN_LOG_LEVEL: "3", ...env } });
  let seconds = NaN;
  child.stdout.once("data", () => {
    seconds = (performance.now() - start) / 1000;
  });
  const [status] = await once(child, "close");
  if (status !== 0) throw new Error(`${args.join(" ")} ended with status ${status}`);
  return seconds;
}

const times = new Map<string, number[] | string>();
for (let round = -1; round < ROUNDS; round++) {
  for (const [name, launch] of Object.entries(launches)) {
    if ("absent" in launch) times.set(name, launch.absent);
    else {
      const seconds = await secondsToFirstLine(launch.command, launch.env);
      if (round >= 0) times.set(name, [...((times.get(name) as number[]) ?? []), seconds]);
    }
  }
}
report("Import to first result", times, [
  ["Bun", "bare Bun", 1.25],
  ["Deno", "bare Deno", 1.25],
]);
