/**
 * Calls every public op with seeded mistakes, and prints the calls that end the process or hang.
 * Linux only: each child has no network, capped memory and a scratch working directory.
 *
 *     bun scripts/fuzz/main.ts [--seed 1] [--calls 100] [--seconds 60] [--way eager]... [--corpus ops.jsonl] [--left-out] [PATTERN]
 */
import { spawn } from "node:child_process";
import { closeSync, mkdtempSync, openSync, readFileSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import process from "node:process";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import * as tf from "../../mod.ts";
import type { Job } from "./child.ts";
import { whyLeftOut } from "./left_out.ts";
import { WAYS, type WayName } from "./ways.ts";

const CHILD = fileURLToPath(new URL("child.ts", import.meta.url));
const CONFINED = ["unshare", "-rn", "prlimit", "--core=0", `--data=${8 * 2 ** 30}`, `--fsize=${2 ** 28}`];
const [START_MS, CALL_MS] = [20_000, 2000];
/** Each finding costs a new process. */
const FINDINGS_PER_OP = 3;

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    seed: { type: "string", default: "1" },
    calls: { type: "string", default: "100" },
    corpus: {
      type: "string",
      default: fileURLToPath(new URL("../../../shared/corpus/ops.jsonl", import.meta.url)),
    },
    way: { type: "string", multiple: true, default: Object.keys(WAYS) },
    seconds: { type: "string", default: "Infinity" },
    "left-out": { type: "boolean" },
  },
});

const isOverTime = () => process.uptime() > Number(flags.seconds);

/** Runs a child to its end. Gives its last call and what became of it, unless it made them all. */
async function runChild(job: Job): Promise<{ last: string[]; fate: string } | undefined> {
  const cwd = mkdtempSync(join(tmpdir(), "tfi-fuzz-"));
  const [log, journal] = [join(cwd, "stderr.log"), join(cwd, "calls.log")];
  const files = [log, journal].map((path) => openSync(path, "w"));
  const child = spawn("nice", [...CONFINED, process.execPath, CHILD, JSON.stringify(job)], {
    cwd,
    stdio: ["ignore", "ignore", ...files],
    // Bun would otherwise send a report of each crash.
    env: { ...process.env, DO_NOT_TRACK: "1", BUN_ENABLE_CRASH_REPORTING: "0" },
  });
  let [written, since] = [0, Date.now()];
  const watchdog = setInterval(() => {
    const { size } = statSync(journal);
    if (size > 0 && isOverTime()) child.kill("SIGKILL");
    else if (size !== written) [written, since] = [size, Date.now()];
    else if (Date.now() - since > (written ? CALL_MS : START_MS)) child.kill("SIGKILL");
  }, 100);
  try {
    const end = await new Promise((done, fail) =>
      child.on("error", fail).on("exit", (code, signal) => done(signal ?? code)),
    );
    if (end === 0) return undefined;
    const stderr = readFileSync(log, "utf8");
    if (statSync(journal).size === 0) throw new Error(`Cannot start a child:\n${stderr}`);
    const reason = /(Check failed|what\(\):|Segmentation fault|Floating point).*|(?<=[: ]F .*\] ).*/.exec(
      stderr.slice(-5000),
    );
    const last = readFileSync(journal, "utf8").trimEnd().split("\n").at(-1)!.split("\t");
    return { last, fate: child.killed ? "hang" : (reason?.[0].slice(0, 120) ?? String(end)) };
  } finally {
    clearInterval(watchdog);
    files.forEach((file) => void closeSync(file));
    rmSync(cwd, { recursive: true, force: true });
  }
}

async function sweep(all: readonly string[]): Promise<void> {
  const findings = new Map<string, number>();
  let job: Job = {
    ops: all,
    from: 0,
    calls: Number(flags.calls),
    seed: flags.seed,
    corpus: resolve(flags.corpus),
    ways: flags.way as WayName[],
  };
  while (job.ops.length > 0) {
    const death = await runChild(job);
    if (!death) break;
    const [op, call, args] = death.last as [string, string, string];
    if (isOverTime()) return console.log(`Out of time at ${op}, op ${all.indexOf(op) + 1} of ${all.length}`);
    console.log(`${op} #${call}: ${death.fate}\n    ${args}`);
    findings.set(op, (findings.get(op) ?? 0) + 1);
    const moveOn = death.fate === "hang" || findings.get(op) === FINDINGS_PER_OP;
    job = { ...job, ops: all.slice(all.indexOf(op) + Number(moveOn)), from: moveOn ? 0 : Number(call) + 1 };
  }
  console.log(`${findings.size} of ${all.length} ops abort or hang: ${[...findings.keys()].join(" ")}`);
}

const unknownWay = flags.way.find((way) => !Object.hasOwn(WAYS, way));
if (unknownWay) throw new Error(`--way is one of ${Object.keys(WAYS).join(", ")}, not ${unknownWay}`);
const pattern = new RegExp(positionals[0] ?? "");
const names = tf.opNames().filter((name) => !name.startsWith("_") && pattern.test(name));
const groups = Map.groupBy(names, (name) => whyLeftOut(tf.opDef(name)));
if (flags["left-out"]) {
  for (const [why, ops] of groups) if (why) console.log(`${why} (${ops.length}): ${ops.join(" ")}\n`);
} else await sweep(groups.get(undefined) ?? []);
