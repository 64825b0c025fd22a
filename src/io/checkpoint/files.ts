/** The names of a checkpoint's files. */
import { readdirSync, type Stats, statSync } from "node:fs";
import { fileError } from "../../base/file_errors.ts";

/** What follows the prefix in the name of a data file. */
export const SHARD_SUFFIX = /\.data-\d{5,}-of-\d{5,}$/;

export const indexFile = (prefix: string): string => `${prefix}.index`;

export function shardFile(prefix: string, shard: number, count: number): string {
  const padded = (n: number) => String(n).padStart(5, "0");
  return `${prefix}.data-${padded(shard)}-of-${padded(count)}`;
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
