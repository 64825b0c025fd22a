/**
 * Runs the suites that are named, or all of them. A suite is a folder here with a `suite.ts`.
 * `--build-peers` builds tfjs-node and installs onnxruntime-node first.
 * TFI_BENCH_ROUNDS sets the rounds of each comparison.
 */
import { existsSync, readdirSync } from "node:fs";
import { cpus } from "node:os";
import { LIBRARY } from "./harness/launch.ts";
import { installOnnxruntime } from "./harness/onnxruntime.ts";
import { buildTfjs } from "./harness/tfjs.ts";
import { summarize } from "./harness/verdicts.ts";

const BUILD_PEERS = "--build-peers";

const suiteFile = (name: string) => new URL(`./${name}/suite.ts`, import.meta.url);
const all = readdirSync(new URL(".", import.meta.url))
  .filter((name) => existsSync(suiteFile(name)))
  .sort();
const asked = process.argv.slice(2).filter((arg) => arg !== BUILD_PEERS);
if (asked.some((name) => !all.includes(name))) {
  console.error(`Usage: npm run bench -- [${BUILD_PEERS}] [SUITE...]\nThe suites are ${all.join(", ")}`);
  process.exit(2);
}

const failed: string[] = [];

async function attempt(name: string, action: () => unknown): Promise<void> {
  const start = performance.now();
  try {
    await action();
    console.log(`\n(${name} took ${((performance.now() - start) / 1000).toFixed(0)} s)`);
  } catch (error) {
    failed.push(name);
    console.error(`\n${name} FAILED: ${error instanceof Error ? error.message : error}`);
  }
}

if (process.argv.includes(BUILD_PEERS)) {
  await attempt("building tfjs-node", buildTfjs);
  await attempt("installing onnxruntime-node", installOnnxruntime);
}
console.log(`${cpus().length} x ${cpus()[0]?.model}, ${LIBRARY}`);
console.log("Times are medians. A ratio is the median of interleaved rounds, with its quartiles.");
for (const name of asked.length > 0 ? asked : all) await attempt(name, () => import(suiteFile(name).href));
summarize();
if (failed.length > 0) {
  console.log(`FAILED, with targets left unjudged: ${failed.join(", ")}`);
  process.exitCode = 1;
}
