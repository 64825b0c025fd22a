// Runs the tests under each runtime, a folder to a process and a process to a core, and ends with one line of totals.
//
//   PATH...          only these files or folders
//   -t PATTERN       only the tests whose names match
//   --all            test/slow too, and no test may be skipped for want of ../shared or Python
//   --library PATH   adds a run of the core tests, under Bun, against that libtensorflow
//   --node PATH      adds a run of every test under that Node
//
// The Node on PATH runs the tests of ops and of running a model, or with --all the core tests, or whatever PATH... names.
import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, statSync } from "node:fs";
import { availableParallelism } from "node:os";
import { dirname, join, relative } from "node:path";
import process from "node:process";
import { parseArgs } from "node:util";
import { type Job, runJob, totalsOf } from "./test/job.ts";
import type { Outcome } from "./test/junit.ts";

/** What must hold on every supported libtensorflow. */
const CORE = [
  ...["ffi", "meta", "tensor", "ops", "context", "graph", "function", "variable"].map(
    (name) => `test/${name}`,
  ),
  "test/model/run.test.ts",
  "test/slow/ffi",
  "test/slow/tensor",
];

/** These start each runtime themselves, or spend minutes in Python, so deno.json leaves them out. */
const isForBunOnly = (file: string) =>
  /^test\/(package|slow\/(package|types|tfjs|model\/keras))\//.test(file);
const isSlow = (file: string) => file.startsWith("test/slow/");

const FILTERS = {
  bun: (pattern: string) => ["-t", pattern, "--pass-with-no-tests"],
  deno: (pattern: string) => ["--filter", `/${pattern}/`],
  node: (pattern: string) => [`--test-name-pattern=${pattern}`],
};

/** Where there is no Node, `bun run` puts a stand-in on PATH. */
const hasNode = spawnSync("node", ["-p", "typeof Bun"], { encoding: "utf8" }).stdout?.trim() === "undefined";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    all: { type: "boolean" },
    library: { type: "string", multiple: true, default: [] },
    node: { type: "string", multiple: true, default: [] },
    "test-name-pattern": { type: "string", short: "t" },
  },
});

function filesIn(path: string): string[] {
  if (!statSync(path).isDirectory()) return [relative(".", path)];
  const names = readdirSync(path, { recursive: true, encoding: "utf8" }).filter((name) =>
    name.endsWith(".test.ts"),
  );
  return names.sort().map((name) => relative(".", join(path, name)));
}

/** Opening TensorFlow anew for each file would take as long as most files' tests. A slow file goes alone. */
function jobsFor(
  runtime: Job["runtime"],
  files: string[],
  { library, program }: { library?: string; program?: string } = {},
): Job[] {
  const pattern = values["test-name-pattern"];
  const filter = pattern ? FILTERS[runtime](pattern) : [];
  const driver = runtime === "node" ? ["test/support/node_driver.ts"] : [];
  const runnable = files.filter((file) => runtime === "bun" || !isForBunOnly(file));
  return [...Map.groupBy(runnable, (file) => (isSlow(file) ? file : dirname(file)))].map(
    ([title, group]) => ({
      runtime,
      program,
      title: library ? `${title} against ${library}` : title,
      args: [...filter, ...driver, ...group.map((file) => `./${file}`)],
      env: library ? { LIBTENSORFLOW_PATH: library } : undefined,
    }),
  );
}

/** The longest first, as far as can be told, so that no core is idle at the end. */
const weightOf = (job: Job) => (isSlow(job.title) ? Number.MAX_SAFE_INTEGER : job.args.length);

const files =
  positionals.length > 0
    ? positionals.flatMap(filesIn)
    : filesIn("test").filter((file) => values.all || !isSlow(file));
const nodesShare =
  positionals.length > 0
    ? files
    : (values.all ? CORE : ["test/ops", "test/model/run.test.ts"]).flatMap(filesIn);
const jobs = [
  ...jobsFor("bun", files),
  ...jobsFor("deno", files),
  ...jobsFor("node", hasNode ? nodesShare : []),
  ...values.node.flatMap((program) => jobsFor("node", files, { program })),
  ...values.library.flatMap((library) => jobsFor("bun", CORE.flatMap(filesIn), { library })),
].sort((a, b) => weightOf(b) - weightOf(a));

const outcomes: Outcome[] = [];
const workers = Array.from({ length: availableParallelism() }, async () => {
  for (let job = jobs.shift(); job; job = jobs.shift()) outcomes.push(...(await runJob(job)));
});
await Promise.all(workers);

if (values.all) {
  const references = {
    "../shared": "../shared/corpus",
    "Python (set TFI_PYTHON)": process.env.TFI_PYTHON ?? "",
  };
  for (const [name, path] of Object.entries(references)) {
    if (existsSync(path)) continue;
    console.error(`Tests were skipped for want of ${name}, which --all counts as a failure.`);
    outcomes.push("failed");
  }
}

console.log(totalsOf(outcomes));
process.exitCode = outcomes.includes("failed") ? 1 : 0;
