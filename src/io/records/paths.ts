/** Turns globs and shard specs into the files that they name. */
import { existsSync, statSync } from "node:fs";
import process from "node:process";
import { invalid, TensorFlowError } from "../../../ffi/error.ts";
import { show } from "../../../meta/show.ts";
import { fileError } from "../../base/file_errors.ts";
import { localPath } from "../../base/paths.ts";
import { glob } from "../file_system/entries.ts";

/**
 * The files that a path, a glob or `name@N` stands for, sorted; for a list, each one's in turn. A path that
 * exists is never read as a pattern. Finding nothing is `NOT_FOUND`.
 */
export function expandPattern(pattern: string | readonly string[]): string[] {
  return (Array.isArray(pattern) ? pattern : [pattern]).flatMap(expandOne);
}

function expandOne(given: unknown): string[] {
  if (!(given instanceof URL) && (typeof given !== "string" || given === ""))
    throw invalid(`Cannot read files: expected a path, a glob or a list of them, not ${show(given)}`);
  const pattern = localPath(given, "read files");
  if (existsSync(pattern)) return [pattern];
  const sharded = /^(.*)@([1-9]\d*)(\.[^/@]*)?$/s.exec(pattern);
  if (sharded) return shards(pattern, sharded);
  if (/[*?[{]/.test(pattern)) return matches(pattern);
  try {
    statSync(pattern);
  } catch (cause) {
    throw fileError(`read ${pattern}`, cause);
  }
  return [pattern];
}

/** `train@2.gz` is `train-00000-of-00002.gz` and `train-00001-of-00002.gz`. */
function shards(pattern: string, [, name, count, suffix = ""]: string[]): string[] {
  const padded = (number: number) => String(number).padStart(5, "0");
  const paths: string[] = [];
  for (let index = 0; index < Number(count); index++) {
    const path = `${name}-${padded(index)}-of-${padded(Number(count))}${suffix}`;
    if (!existsSync(path)) throw notFound(pattern, `the shard ${path} is missing`);
    paths.push(path);
  }
  return paths;
}

function matches(pattern: string): string[] {
  let paths: string[];
  try {
    // Node 20 has no glob of its own. TensorFlow's lacks `**` and braces.
    const { globSync = glob } = process.getBuiltinModule("node:fs");
    paths = globSync(pattern).filter((path) => !statSync(path).isDirectory());
  } catch (cause) {
    throw fileError(`read ${pattern}`, cause);
  }
  if (paths.length === 0) throw notFound(pattern, "no file matches it");
  return paths.sort();
}

function notFound(pattern: string, reason: string): TensorFlowError {
  return new TensorFlowError("NOT_FOUND", `Cannot read ${pattern}: ${reason}`);
}
