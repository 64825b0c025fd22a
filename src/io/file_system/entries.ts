/** Looking at, making and removing files and folders. */

import { lstatSync, mkdirSync, realpathSync, rmSync } from "node:fs";
import { invalid, TensorFlowError } from "../../../ffi/error.ts";
import { LIMITS } from "../../../meta/limits.ts";
import { show } from "../../../meta/show.ts";
import { writeFileAtomic } from "../../base/atomic.ts";
import { fileError } from "../../base/file_errors.ts";
import { checkChoice, checkOptions, refuseOptions, refuseStray } from "../../base/options.ts";
import * as env from "./env.ts";
import { childOf, isLocal, type Path, parentOf, pathOf } from "./paths.ts";

/** Whether there is a file or folder at `path`. A path that cannot be reached is an error. */
export function exists(path: Path, ...extra: []): boolean {
  refuseOptions("run tf.fs.exists", path, extra);
  return env.statIfAny(pathOf(path, "look for a file")) !== undefined;
}

/** The size, time and kind of what is at `path`. */
export function stat(path: Path, ...extra: []): env.FileStats {
  refuseOptions("run tf.fs.stat", path, extra);
  return existing(pathOf(path, "stat a file"), "stat");
}

/** The sorted names of what a folder holds. */
export function list(path: Path, ...extra: []): string[] {
  refuseOptions("run tf.fs.list", path, extra);
  const folder = pathOf(path, "list a folder");
  if (!existing(folder, "list").isDirectory) throw refusal(`list ${folder}`, "it is not a folder");
  return env.children(folder);
}

/** The sorted paths that match a pattern with `*`, `?` and `[a-z]`, none of which matches a slash. */
export function glob(pattern: string, ...extra: []): string[] {
  refuseOptions("run tf.fs.glob", pattern, extra);
  return env.matches(pathOf(pattern, "match a pattern"));
}

/** The bytes of a file of up to 4 GiB. */
export function read(path: Path, ...extra: []): Uint8Array {
  refuseOptions("run tf.fs.read", path, extra);
  const file = pathOf(path, "read a file");
  const { size, isDirectory } = existing(file, "read");
  if (isDirectory) throw refusal(`read ${file}`, "it is a folder");
  if (size >= LIMITS.tensorBytes) {
    const message = `Cannot read ${file}: it has ${size} bytes, and must have under ${LIMITS.tensorBytes}`;
    throw new TensorFlowError("RESOURCE_EXHAUSTED", message);
  }
  return env.readFile(file);
}

/** A file's content, decoded as UTF-8. */
export function readText(path: Path, ...extra: []): string {
  refuseOptions("run tf.fs.readText", path, extra);
  return new TextDecoder().decode(read(path));
}

/** Makes or replaces a file, and makes its folders. A local file is replaced in one step. */
export function write(path: Path, data: string | Uint8Array, ...extra: []): void {
  refuseStray("run tf.fs.write", [path, data], extra);
  const file = pathOf(path, "write a file");
  if (typeof data !== "string" && !(data instanceof Uint8Array)) {
    throw invalid(`Cannot write ${file}: expected a string or a Uint8Array, not ${show(data)}`);
  }
  if (env.statIfAny(file)?.isDirectory) throw refusal(`write ${file}`, "it is a folder");
  makeParent(file);
  if (isLocal(file)) writeFileAtomic(file, data);
  else env.writeFile(file, typeof data === "string" ? new TextEncoder().encode(data) : data);
}

/** Makes a folder and those above it. One that is there already is left alone. */
export function mkdir(path: Path, ...extra: []): void {
  refuseOptions("run tf.fs.mkdir", path, extra);
  const folder = pathOf(path, "make a folder");
  const stats = env.statIfAny(folder);
  if (stats?.isDirectory) return;
  if (stats) throw refusal(`make the folder ${folder}`, "it is a file");
  makeParent(folder);
  // Unlike TensorFlow's call, this one does not mind another process getting there first.
  if (isLocal(folder)) locally(`make the folder ${folder}`, () => mkdirSync(folder, { recursive: true }));
  else env.createFolder(folder);
}

/** Removes a file or an empty folder or, with `recursive`, a whole tree. Links are never followed. */
export function remove(path: Path, options: { recursive?: boolean } = {}): void {
  const target = pathOf(path, "remove a file");
  const recursive = flag(`remove ${target}`, options, "recursive");
  // TensorFlow would take a link to a folder for the folder, and empty it.
  if (isLink(target)) locally(`remove ${target}`, () => rmSync(target.replace(/\/+$/, "")));
  else if (existing(target, "remove").isDirectory) removeFolder(target, recursive);
  else env.deleteFile(target);
}

function removeFolder(folder: string, recursive: boolean): void {
  const names = env.children(folder);
  if (names.length > 0 && !recursive) {
    throw refusal(`remove ${folder}`, "the folder is not empty. Pass { recursive: true }");
  }
  for (const name of names) remove(childOf(folder, name), { recursive });
  env.deleteEmptyFolder(folder);
}

const plugins = new Set<string>();

/** Loads a file-system plug-in, once. This runs its code, so load only what you trust. */
export function loadPlugin(path: Path, ...extra: []): void {
  refuseOptions("run tf.fs.loadPlugin", path, extra);
  const given = pathOf(path, "load a file-system plug-in");
  // Given a bare name, dlopen would search the system's folders.
  const file = locally(`load the file-system plug-in ${given}`, () => realpathSync(given));
  if (!plugins.has(file)) env.registerPlugin(file);
  plugins.add(file);
}

export function existing(path: string, verb: string): env.FileStats {
  const stats = env.statIfAny(path);
  if (stats) return stats;
  throw new TensorFlowError("NOT_FOUND", `Cannot ${verb} ${path}: no such file or folder`);
}

export function makeParent(path: string): void {
  const parent = parentOf(path);
  if (parent !== undefined) mkdir(parent);
}

export function isLink(path: string): boolean {
  try {
    return isLocal(path) && lstatSync(path.replace(/\/+$/, "")).isSymbolicLink();
  } catch {
    return false;
  }
}

/** The value of a function's only option. */
export function flag<K extends string>(attempt: string, options: { [key in K]?: boolean }, name: K): boolean {
  checkOptions(attempt, options, [name]);
  return checkChoice(attempt, name, options[name] ?? false, [true, false]);
}

export function refusal(attempt: string, reason: string): TensorFlowError {
  return new TensorFlowError("FAILED_PRECONDITION", `Cannot ${attempt}: ${reason}`);
}

export function locally<T>(attempt: string, call: () => T): T {
  try {
    return call();
  } catch (cause) {
    throw fileError(attempt, cause);
  }
}
