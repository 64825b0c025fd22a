/** Copying and renaming, within a file system or between two. The C API has neither. */
import { copyFileSync, existsSync, realpathSync, renameSync, rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import process from "node:process";
import { invalid, TensorFlowError } from "../../../ffi/error.ts";
import {
  existing,
  flag,
  isLink,
  locally,
  makeParent,
  mkdir,
  read,
  refusal,
  remove,
  write,
} from "./entries.ts";
import { children, statIfAny } from "./env.ts";
import { childOf, isLocal, type Path, pathOf } from "./paths.ts";

/** Options of `copy` and `rename`. */
export interface TransferOptions {
  /** Whether a file at the destination may be replaced. By default it is an error. */
  overwrite?: boolean;
}

/** Copies a file or a tree, following links. With `overwrite`, a tree is merged into a folder that exists. */
export function copy(from: Path, to: Path, options: TransferOptions = {}): void {
  const [source, target] = checkedEnds("copy", [from, to], options);
  copyTree(source, target, []);
}

/** Moves a file or a tree: in one step on a local disk, and elsewhere as a copy and then a removal. */
export function rename(from: Path, to: Path, options: TransferOptions = {}): void {
  const [source, target] = checkedEnds("rename", [from, to], options);
  const attempt = `rename ${source} to ${target}`;
  if (statIfAny(target)?.isDirectory && children(target).length > 0) {
    throw refusal(attempt, "that folder is not empty. Remove it first");
  }
  makeParent(target);
  if (isLocal(source) && isLocal(target) && locally(attempt, () => renamedInPlace(source, target))) return;
  copyTree(source, target, []);
  remove(source, { recursive: true });
}

function checkedEnds(verb: string, ends: [Path, Path], options: TransferOptions): [string, string] {
  const [source, target] = ends.map((end) => pathOf(end, `${verb} a file`)) as [string, string];
  const attempt = `${verb} ${source} to ${target}`;
  const overwrite = flag(attempt, options, "overwrite");
  const { isDirectory } = existing(source, verb);
  if (isWithin(target, source))
    throw invalid(`Cannot ${attempt}: the destination is the source, or is inside it`);
  const replaced = statIfAny(target);
  if (replaced && replaced.isDirectory !== isDirectory) {
    throw refusal(attempt, "one is a file and the other a folder. Give the whole new path");
  }
  if (replaced && !overwrite) {
    throw new TensorFlowError("ALREADY_EXISTS", `Cannot ${attempt}: that exists. Pass { overwrite: true }`);
  }
  return [source, target];
}

/** False where the two are on different disks. */
function renamedInPlace(source: string, target: string): boolean {
  try {
    renameSync(source, target);
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "EXDEV") return false;
    throw error;
  }
}

/** `open` holds the folders that are being read or filled, to which a link must not lead back. */
function copyTree(source: string, target: string, open: readonly string[]): void {
  const attempt = `copy ${source} to ${target}`;
  if (existing(source, "copy").isDirectory) {
    if (isLink(source) && open.some((folder) => isWithin(folder, source))) {
      throw invalid(`Cannot ${attempt}: it links to a folder that is being copied`);
    }
    const names = children(source);
    mkdir(target);
    for (const name of names)
      copyTree(childOf(source, name), childOf(target, name), [...open, source, target]);
  } else if (isLocal(source) && isLocal(target)) {
    makeParent(target);
    locally(attempt, () => copyLocalFile(source, canonical(target)));
  } else {
    write(target, read(source));
  }
}

function copyLocalFile(source: string, target: string): void {
  const temporary = join(dirname(target), `.tfi-${process.pid}-${Math.random().toString(36).slice(2)}.tmp`);
  try {
    copyFileSync(source, temporary);
    renameSync(temporary, target);
  } finally {
    rmSync(temporary, { force: true });
  }
}

function isWithin(path: string, folder: string): boolean {
  return childOf(canonical(path), "_").startsWith(childOf(canonical(folder), "_").slice(0, -1));
}

/** A path with its links resolved, as far as it exists. */
function canonical(path: string): string {
  if (!isLocal(path) || dirname(path) === path) return path === "." ? process.cwd() : path;
  return existsSync(path) ? realpathSync(path) : join(canonical(dirname(path)), basename(path));
}
