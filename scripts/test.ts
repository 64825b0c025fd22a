// Runs the suite, or the files given, under Bun and then Deno, and ends with one line of totals.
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

function runSuite(runtime: string, folder: string): Outcome[] {
  const report = join(folder, `${runtime}.xml`);
  const args = [...RUNNERS[runtime]!(report), ...process.argv.slice(2)];
  const { status, signal, error } = spawnSync(runtime, args, { stdio: "inherit" });
  const outcomes = existsSync(report) ? outcomesIn(readFileSync(report, "utf8")) : [];
  // A crash, or a file that does not load, is in no report.
  if (status !== 0 && !outcomes.includes("failed")) {
    console.error(
      `${runtime} test failed outside any test: ${error?.message ?? signal ?? `status ${status}`}`,
    );
    outcomes.push("failed");
  }
  return outcomes;
}

const folder = mkdtempSync(join(tmpdir(), "tfi-reports-"));
const outcomes = Object.keys(RUNNERS).flatMap((runtime) => runSuite(runtime, folder));
rmSync(folder, { recursive: true });

const count = (kind: Outcome) => outcomes.filter((outcome) => outcome === kind).length;
console.log(`${count("passed")} passed, ${count("failed")} failed, ${count("skipped")} skipped`);
process.exitCode = count("failed") > 0 ? 1 : 0;
