/** How each kind of contestant is started. All of them use the library that this package finds. */
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { locateLibrary } from "../../ffi/locate.ts";
import type { Launch } from "./contestant.ts";

export const ROOT: string = fileURLToPath(new URL("../..", import.meta.url));
export const OUT: string = join(ROOT, "out/bench");
export const LIBRARY: string = locateLibrary();
export const SHARED: string = join(ROOT, "../shared");

const inBench = (file: string) => join(ROOT, "bench", file);
const env = { LIBTENSORFLOW_PATH: LIBRARY };

/** The runtime's own binary, as npm's launcher for Deno would add its start-up to Deno's. */
function binary(name: string, ...args: string[]): string {
  const local = join(ROOT, "node_modules/.bin", name);
  return spawnSync(existsSync(local) ? local : name, args, { encoding: "utf8" }).stdout?.trim() ?? "";
}

const BUN = binary("bun", "--print", "process.execPath");
export const NODE: string = binary("node", "--print", "process.execPath");
export const DENO: string = binary("deno", "eval", "--print", "Deno.execPath()");

export function bun(file: string, ...args: string[]): Launch {
  return BUN ? { command: [BUN, inBench(file), ...args], env } : { absent: "no bun" };
}

export function deno(file: string, ...args: string[]): Launch {
  return DENO ? { command: [DENO, "run", "-A", inBench(file), ...args], env } : { absent: "no deno" };
}

export function node(file: string, ...args: string[]): Launch {
  return NODE ? { command: [NODE, inBench(file), ...args], env } : { absent: "no node" };
}

/** Node on this package's source. */
export function nodeOnSource(file: string, ...args: string[]): Launch {
  const loader = ["--import", join(ROOT, "scripts/register.js")];
  return NODE ? { command: [NODE, ...loader, inBench(file), ...args], env } : { absent: "no node" };
}

export function python(file: string, ...args: string[]): Launch {
  const path = process.env.TFI_PYTHON;
  if (!path || !existsSync(path)) return { absent: "set TFI_PYTHON to a Python that has TensorFlow" };
  return { command: [path, "-B", inBench(file), ...args], env: { PYTHONPATH: inBench("harness") } };
}

/** Compiles a C file against the library and the headers beside it. */
export function c(file: string, ...args: string[]): Launch {
  const lib = dirname(LIBRARY);
  const include = join(lib, "../include");
  if (!existsSync(join(include, "tensorflow/c/c_api.h"))) return { absent: `no headers in ${include}` };
  mkdirSync(OUT, { recursive: true });
  const program = join(OUT, `${basename(dirname(file))}_${basename(file, ".c")}`);
  const flags = [
    "-O2",
    "-pthread",
    `-I${include}`,
    `-I${inBench("harness")}`,
    `-L${lib}`,
    `-Wl,-rpath,${lib}`,
  ];
  const libraries = [
    "-ltensorflow",
    "-ltensorflow_framework",
    ...(process.platform === "linux" ? ["-Wl,--allow-shlib-undefined"] : []),
  ];
  const build = spawnSync("cc", [inBench(file), "-o", program, ...flags, ...libraries], { encoding: "utf8" });
  if (build.status !== 0) return { absent: `cc failed: ${build.error?.message ?? build.stderr}` };
  return { command: [program, ...args] };
}
