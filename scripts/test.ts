// Runs the suite, or the files given, under Bun and then Deno, and ends with one line of totals.
// Each `--library PATH` adds a run of the core tests, under Bun, against that libtensorflow.
import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import process from "node:process";

type Outcome = "passed" | "failed" | "skipped";

/** Each runtime's command line, given where to write its JUnit report. */
const RUNNERS: Record<string, (report: string) => string[]> = {
  bun: (report) => ["test", "--reporter=junit", `--reporter-outfile=${report}`],
  deno: (report) => ["test", "-A", "--no-check", `--junit-path=${report}`],
};

/** What must hold on every supported libtensorflow. */
const CORE = [
  ...["ffi", "meta", "tensor", "ops", "context", "graph", "function", "variable"].map(
    (name) => `./test/${name}/`,
  ),
  "./test/model/run.test.ts",
];

/** These start both runtimes themselves, so deno.json leaves them out. */
const isForBunOnly = (arg: string) => /(^|\/)test\/package(\/|$)/.test(arg);

function outcomesIn(report: string): Outcome[] {
  const cases = [...report.matchAll(/<testcase name="([^"]*)"[^>]*?(?:\/>|>(.*?)<\/testcase>)/gs)];
  // Deno lists each `describe` as a case too, and names its tests "group > test".
  const isGroup = (name?: string) => cases.some(([, other]) => other!.startsWith(`${name} &gt; `));
  return cases
    .filter(([, name]) => !isGroup(name))
    .map(([, , body = ""]) => {
      if (/<(failure|error)\b/.test(body)) return "failed";
      return body.includes("<skipped") ? "skipped" : "passed";
    });
}

function runSuite(runtime: string, args: string[], env: Record<string, string> = {}): Outcome[] {
  const folder = mkdtempSync(join(tmpdir(), "tfi-reports-"));
  const report = join(folder, "report.xml");
  const { status, signal, error } = spawnSync(runtime, [...RUNNERS[runtime]!(report), ...args], {
    stdio: "inherit",
    env: { ...process.env, ...env },
  });
  const outcomes = existsSync(report) ? outcomesIn(readFileSync(report, "utf8")) : [];
  rmSync(folder, { recursive: true });
  // A crash, or a file that does not load, is in no report.
  if (status !== 0 && !outcomes.includes("failed")) {
    console.error(
      `${runtime} test failed outside any test: ${error?.message ?? signal ?? `status ${status}`}`,
    );
    outcomes.push("failed");
  }
  return outcomes;
}

const args = process.argv.slice(2);
const libraries: string[] = [];
for (let at = args.indexOf("--library"); at >= 0; at = args.indexOf("--library")) {
  libraries.push(...args.splice(at, 2).slice(1));
}

const outcomes = runSuite("bun", args);
if (args.length === 0 || !args.every(isForBunOnly)) outcomes.push(...runSuite("deno", args));
for (const library of libraries) {
  console.error(`\nThe core tests, against ${library}`);
  outcomes.push(...runSuite("bun", CORE, { LIBTENSORFLOW_PATH: library }));
}

const count = (kind: Outcome) => outcomes.filter((outcome) => outcome === kind).length;
console.log(`${count("passed")} passed, ${count("failed")} failed, ${count("skipped")} skipped`);
process.exitCode = count("failed") > 0 ? 1 : 0;
