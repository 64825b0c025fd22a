// Runs a task of package.json, after installing whatever it needs: `node scripts/setup.js TASK [args...]`.
// Plain JavaScript with no dependencies, because on a fresh clone there is only Node 20, or only Bun.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { constants } from "node:os";
import { delimiter, join } from "node:path";
import process from "node:process";
import { fileURLToPath } from "node:url";

const ROOT = fileURLToPath(new URL("..", import.meta.url));
const BIN = join(ROOT, "node_modules/.bin");

/** The files that each task runs, in order. */
const TASKS = {
  setup: [],
  start: ["examples/edges.ts"],
  tfi: ["src/cli/main.ts"],
  test: ["scripts/test.ts"],
  bench: ["bench/run.ts"],
  generate: ["scripts/generate_protos.ts", "scripts/generate_types.ts"],
};

/** Runs a program, and ends as it did if it fails. */
function run(program, args, options = {}) {
  const env = { ...process.env, PATH: [BIN, process.env.PATH].filter(Boolean).join(delimiter) };
  const { status, signal, error } = spawnSync(program, args, {
    cwd: ROOT,
    env,
    stdio: "inherit",
    ...options,
  });
  if (error) console.error(`Cannot run ${program}: ${error.message}`);
  if (status !== 0) process.exit(signal ? 128 + constants.signals[signal] : (status ?? 1));
}

function manifestIn(folder) {
  const path = join(folder, "package.json");
  return existsSync(path) ? JSON.parse(readFileSync(path, "utf8")) : undefined;
}

function hasDependencies() {
  const { dependencies, devDependencies } = manifestIn(ROOT);
  return Object.entries({ ...dependencies, ...devDependencies }).every(([name, wanted]) => {
    const installed = manifestIn(join(ROOT, "node_modules", name));
    const isPinned = /^\d/.test(wanted);
    return installed && (!isPinned || installed.version === wanted);
  });
}

function installDependencies(options) {
  if (process.versions.bun) run(process.execPath, ["install", "--no-save"], options);
  else
    run(
      "npm",
      ["install", "--no-save", "--include=dev", "--no-audit", "--no-fund", "--loglevel=error"],
      options,
    );
}

/** Help needs no library, and `tfi install` is about to get the one that the user wants. */
function needsLibrary(task, args) {
  if (args.includes("--help") || args.includes("-h")) return false;
  return task !== "tfi" || ![undefined, "install", "help", "--version", "-v"].includes(args[0]);
}

const [task, ...args] = process.argv.slice(2);
if (!Object.hasOwn(TASKS, task)) {
  console.error(`Usage: node scripts/setup.js ${Object.keys(TASKS).join("|")} [args...]`);
  process.exit(2);
}

// Set-up talks on stderr, so that a task's own output can be piped.
const aside = { stdio: ["ignore", 2, 2] };
const bun = process.versions.bun ? process.execPath : join(BIN, "bun");
if (!hasDependencies()) installDependencies(aside);
if (needsLibrary(task, args)) run(bun, [join(ROOT, "scripts/setup_library.ts")], aside);

// npm moves to the package's root, but the paths that the user typed start where the user stands.
const cwd = task === "start" || task === "tfi" ? (process.env.INIT_CWD ?? process.cwd()) : ROOT;
for (const file of TASKS[task]) run(bun, [join(ROOT, file), ...args], { cwd });
