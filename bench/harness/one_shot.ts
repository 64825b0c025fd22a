/** Contestants that do one job in a fresh process, and end. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { ROUNDS } from "./compare.ts";
import { type Command, environment, type Launch, PATIENCE_MS } from "./contestant.ts";
import { bun, deno } from "./launch.ts";
import { row } from "./verdicts.ts";

export interface Outcome {
  stdout: string;
  /** Seconds from the start of the process. */
  firstOutput: number;
  end: number;
}

export async function runOnce(launch: Command): Promise<Outcome> {
  const [program, ...args] = launch.command;
  const start = performance.now();
  const elapsed = () => (performance.now() - start) / 1000;
  const child = spawn(program!, args, { env: environment(launch), timeout: PATIENCE_MS });
  let [stdout, stderr, firstOutput] = ["", "", NaN];
  child.stdout.on("data", (chunk) => {
    if (!stdout) firstOutput = elapsed();
    stdout += chunk;
  });
  child.stderr.on("data", (chunk) => {
    stderr += chunk;
  });
  const [status, signal] = await once(child, "close");
  if (status !== 0)
    throw new Error(`${args.join(" ")} ended with ${signal ?? status}\n${(stdout + stderr).slice(-2000)}`);
  return { stdout, firstOutput, end: elapsed() };
}

/** Runs a script under Bun and under Deno, and gives the JSON that each printed. */
export async function* underEachRuntime<T>(file: string, ...args: string[]): AsyncGenerator<[string, T]> {
  for (const [name, start] of Object.entries({ Bun: bun, Deno: deno })) {
    const launch = start(file, ...args);
    if ("absent" in launch) row(name, `absent (${launch.absent})`);
    else yield [name, JSON.parse((await runOnce(launch)).stdout)];
  }
}

/** Each contestant's seconds to its first output, in interleaved rounds after one that fills the caches. */
export async function timeStarts(launches: Record<string, Launch>): Promise<Map<string, number[] | string>> {
  const entries = Object.entries(launches);
  const times = new Map(entries.map(([name, it]) => [name, "absent" in it ? it.absent : ([] as number[])]));
  for (let round = -1; round < ROUNDS; round++) {
    for (const [name, launch] of round % 2 ? entries.toReversed() : entries) {
      if ("absent" in launch) continue;
      const { firstOutput } = await runOnce(launch);
      if (round >= 0) (times.get(name) as number[]).push(firstOutput);
    }
  }
  return times;
}
