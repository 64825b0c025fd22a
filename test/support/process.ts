// Child processes and scratch folders, on whichever runtime is running the tests.
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import process from "node:process";
import { fileURLToPath, pathToFileURL } from "node:url";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const MOD_URL = pathToFileURL(join(ROOT, "mod.ts")).href;
export const isDeno = "Deno" in globalThis;
export const isBun = "Bun" in globalThis;
export const isNode = !isBun && !isDeno;

/** A scratch folder that `using` removes. */
export function scratch() {
  const path = mkdtempSync(join(tmpdir(), "tfi-test-"));
  return {
    path,
    file: (...names) => join(path, ...names),
    [Symbol.dispose]: () => rmSync(path, { recursive: true, force: true }),
  };
}

/** The command line that runs a file on this runtime. */
export function commandFor(file, args = []) {
  const flags = isDeno
    ? ["run", "-A", "--quiet", "--config", join(ROOT, "deno.json")]
    : isNode
      ? ["--import", pathToFileURL(join(ROOT, "scripts/register.js")).href]
      : [];
  return [process.execPath, ...flags, file, ...args];
}

/** Runs a file to its end. Gives `{ status, signal, stdout, stderr }`. */
export function runFile(file, args = [], { env, ...options } = {}) {
  const [command, ...rest] = commandFor(file, args);
  return spawnSync(command, rest, {
    encoding: "utf8",
    timeout: 110_000,
    maxBuffer: 1 << 28,
    env: { ...process.env, NO_COLOR: "1", ...env },
    ...options,
  });
}

/** Runs source text in a new process, with the package imported as `tf`. */
export function runScript(source, options = {}) {
  using dir = scratch();
  writeFileSync(dir.file("script.ts"), `import * as tf from ${JSON.stringify(MOD_URL)};\n${source}`);
  return runFile(dir.file("script.ts"), [], options);
}

/** Runs the `tfi` command. */
export function tfi(args, options = {}) {
  return runFile(join(ROOT, "src/cli/main.ts"), args, options);
}
