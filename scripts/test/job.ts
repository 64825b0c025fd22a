import { spawn } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import process from "node:process";
import { type Outcome, outcomesIn } from "./junit.ts";

/** Each runtime's command line, given where to write its JUnit report. */
export const RUNNERS = {
  bun: (report: string) => ["test", "--reporter=junit", `--reporter-outfile=${report}`],
  deno: (report: string) => ["test", "-A", "--no-check", `--junit-path=${report}`],
  node: (report: string) => [
    "--import=./scripts/register.js",
    ...["--test-reporter=junit", `--test-reporter-destination=${report}`],
    ...["--test-reporter=spec", "--test-reporter-destination=stdout"],
  ],
};

/** Test files that one process runs. */
export interface Job {
  readonly runtime: keyof typeof RUNNERS;
  /** The runtime's executable, if it is not the one on PATH. */
  readonly program?: string;
  readonly title: string;
  /** The files, and any flags for the runtime. */
  readonly args: readonly string[];
  readonly env?: Record<string, string>;
}

export function totalsOf(outcomes: readonly Outcome[]): string {
  const kinds = ["passed", "failed", "skipped"];
  return kinds.map((kind) => `${outcomes.filter((outcome) => outcome === kind).length} ${kind}`).join(", ");
}

/** Prints one line when the job ends, and all its output before that if a test failed. */
export async function runJob({ runtime, program = runtime, title, args, env }: Job): Promise<Outcome[]> {
  const folder = mkdtempSync(join(tmpdir(), "tfi-reports-"));
  const report = join(folder, "report.xml");
  const start = performance.now();
  const child = spawn(program, [...RUNNERS[runtime](report), ...args], {
    stdio: ["ignore", "pipe", "pipe"],
    env: { ...process.env, ...env },
  });
  let output = "";
  for (const stream of [child.stdout, child.stderr])
    stream.setEncoding("utf8").on("data", (text) => (output += text));
  const failure = await new Promise<string | undefined>((resolve) => {
    child.on("error", (error) => resolve(error.message));
    child.on("close", (status, signal) => resolve(status === 0 ? undefined : (signal ?? `status ${status}`)));
  });
  const outcomes = existsSync(report) ? outcomesIn(readFileSync(report, "utf8")) : [];
  rmSync(folder, { recursive: true });
  // A crash, or a file that does not load, is in no report.
  if (failure && !outcomes.includes("failed")) {
    output += `\n${runtime} test failed outside any test: ${failure}`;
    outcomes.push("failed");
  }
  if (outcomes.includes("failed")) console.error(output);
  const seconds = Math.round((performance.now() - start) / 1000);
  console.error(`${program} ${title}: ${totalsOf(outcomes).replaceAll(",", ";")} (${seconds} s)`);
  return outcomes;
}
