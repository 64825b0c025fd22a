/** Peers from npm, which are too large to be dependencies. */
import { spawnSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

export const NOT_BUILT = { absent: "build it with: npm run bench -- --build-peers" };

/** Installs a package in a folder of its own, and runs none of its scripts. */
export function install(folder: string, spec: string): void {
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "package.json"), '{ "private": true }\n');
  run(folder, ["npm", "install", "--ignore-scripts", "--no-audit", "--no-fund", spec]);
}

export function run(cwd: string, [program, ...args]: string[]): void {
  const { status, error } = spawnSync(program!, args, { cwd, stdio: "inherit" });
  if (status !== 0)
    throw new Error(`Cannot build a peer: ${error?.message ?? `${program} ended with status ${status}`}`);
}
