/** The suite's models, which Python makes once. They take 150 MB, so they are kept in the user's cache. */
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { environment } from "../harness/contestant.ts";
import { python } from "../harness/launch.ts";

/** Raise the number when make_models.py changes. */
const FOLDER = join(process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache"), "tensorflow-ffi-bench/models-1");

/** Their folder, or why they cannot be made. */
export function models(): string | { absent: string } {
  if (existsSync(FOLDER)) return FOLDER;
  const partial = `${FOLDER}.part`;
  const launch = python("inference/make_models.py", partial);
  if ("absent" in launch) return launch;
  rmSync(partial, { recursive: true, force: true });
  mkdirSync(partial, { recursive: true });
  const [program, ...args] = launch.command;
  const { status, stderr } = spawnSync(program!, args, { env: environment(launch), encoding: "utf8" });
  if (status !== 0) throw new Error(`Cannot make the models: ${stderr.slice(-2000)}`);
  renameSync(partial, FOLDER);
  return FOLDER;
}
