/** Puts a new model in the place of an old one, so that the folder never holds a part of either. */
import {
  chmodSync,
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  realpathSync,
  renameSync,
  rmSync,
} from "node:fs";
import { basename, dirname, join, sep } from "node:path";
import process from "node:process";
import { TensorFlowError } from "../../../ffi/error.ts";
import { exchangePaths } from "../../../ffi/symbols/exchange.ts";
import { fileError } from "../../base/file_errors.ts";
import { statIfAny } from "../../io/checkpoint/files.ts";

const MODEL_FILES = ["saved_model.pb", "saved_model.pbtxt"];
/** What describes the old model, and would be wrong beside the new one. */
const REPLACED = [...MODEL_FILES, "variables", "assets", "fingerprint.pb", "keras_metadata.pb"];

const hidden = (folder: string, role: string) => join(dirname(folder), `.${basename(folder)}.tfi-${role}`);

/** Puts back the model that a killed save had moved aside and not yet replaced. */
function recoverFolder(folder: string): void {
  const previous = hidden(folder, "previous");
  if (!existsSync(folder) && existsSync(previous)) renameSync(previous, folder);
}

/** Has `write` fill a hidden folder beside `path`, which is absolute, then swaps the two. */
export function replaceFolder(path: string, write: (draft: string) => void): void {
  const attempt = `save a model to ${path}`;
  let draft: string | undefined;
  try {
    const folder = existsSync(path) ? realpathSync(path) : path;
    recoverFolder(folder);
    const others = entriesToKeep(folder, attempt);
    mkdirSync(dirname(folder), { recursive: true });
    removeLeftovers(folder);
    draft = hidden(folder, `draft-${process.pid}-${Math.random().toString(36).slice(2)}`);
    mkdirSync(draft);
    write(draft);
    const exactly = { recursive: true, verbatimSymlinks: true, preserveTimestamps: true };
    for (const name of others) cpSync(join(folder, name), join(draft, name), exactly);
    swap(draft, folder);
  } catch (cause) {
    throw fileError(attempt, cause);
  } finally {
    if (draft) remove(draft);
  }
}

function entriesToKeep(folder: string, attempt: string): string[] {
  const refuse = (found: string) =>
    new TensorFlowError("ALREADY_EXISTS", `Cannot ${attempt}: ${found}. Give a new folder`);
  const stats = statIfAny(folder);
  if (!stats) return [];
  if (!stats.isDirectory()) throw refuse("it is a file");
  const names = readdirSync(folder);
  if (names.length > 0 && !MODEL_FILES.some((name) => names.includes(name)))
    throw refuse("the folder is not empty, and is not a SavedModel");
  return names.filter((name) => !REPLACED.includes(name));
}

function swap(draft: string, folder: string): void {
  const stats = statIfAny(folder);
  if (!stats) {
    renameSync(draft, folder);
    return;
  }
  const cwd = process.cwd();
  chmodSync(draft, stats.mode & 0o7777);
  if (!exchangePaths(draft, folder)) exchangeInSteps(draft, folder);
  // The working directory went along with the old folder.
  if ((cwd + sep).startsWith(folder + sep)) process.chdir(existsSync(cwd) ? cwd : folder);
}

function exchangeInSteps(draft: string, folder: string): void {
  const previous = hidden(folder, "previous");
  renameSync(folder, previous);
  try {
    renameSync(draft, folder);
  } finally {
    recoverFolder(folder);
  }
  // Under this name, a half-removed model cannot be taken for one to recover.
  renameSync(previous, draft);
}

function removeLeftovers(folder: string): void {
  remove(hidden(folder, "previous"));
  const prefix = basename(hidden(folder, "draft-"));
  for (const name of readdirSync(dirname(folder))) {
    if (name.startsWith(prefix) && !isRunning(Number.parseInt(name.slice(prefix.length), 10)))
      remove(join(dirname(folder), name));
  }
}

function isRunning(pid: number): boolean {
  try {
    // Signal 0 only asks.
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code !== "ESRCH";
  }
}

function remove(path: string): void {
  rmSync(path, { recursive: true, force: true });
}
