/** The names of a checkpoint's files. */
import { readdirSync, type Stats, statSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { invalid } from "../../../ffi/error.ts";
import { show } from "../../../meta/show.ts";
import { fileError } from "../../context/file_errors.ts";

/** What follows the prefix in the name of a data file. */
export const SHARD_SUFFIX = /\.data-\d{5,}-of-\d{5,}$/;

export const indexFile = (prefix: string): string => `${prefix}.index`;

export function shardFile(prefix: string, shard: number, count: number): string {
  const padded = (n: number) => String(n).padStart(5, "0");
  return `${prefix}.data-${padded(shard)}-of-${padded(count)}`;
}

/** A caller's path, which must be on the local file system. */
export function localPath(path: string | URL, attempt: string): string {
  const text = path instanceof URL ? path.href : path;
  if (typeof text !== "string" || text === "" || text.includes("\0")) {
    throw invalid(`Cannot ${attempt}: expected a path, not ${show(path)}`);
  }
  if (text.startsWith("file:///")) return fileURLToPath(text);
  if (!/^[a-z][a-z\d+.-]+:\/\//i.test(text)) return text;
  throw invalid(`Cannot ${attempt}: ${text} is not a local path. Use a local folder, and tf.fs.copy`);
}

/** Undefined where there is no such file. */
export function statIfAny(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch (cause) {
    if ((cause as NodeJS.ErrnoException).code === "ENOTDIR") return undefined;
    throw fileError(`read ${path}`, cause);
  }
}

export const isFile = (path: string): boolean => statIfAny(path)?.isFile() ?? false;

export function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch (cause) {
    throw fileError(`list ${folder}`, cause);
  }
}
