/**
 * Replaces one checkpoint with another. No rename moves two files at once, but an index finds its data by
 * a name that has the number of shards in it. So the new data first goes in under a count that the old
 * index does not use, and each index is renamed into place only when its data is there.
 */
import {
  closeSync,
  copyFileSync,
  fsyncSync,
  linkSync,
  openSync,
  readFileSync,
  renameSync,
  rmSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";
import { writeFileAtomic } from "../../base/atomic.ts";
import { indexFile, isFile, namesIn, SHARD_SUFFIX, shardFile } from "./files.ts";
import { readIndex } from "./index_file.ts";
import { editRows } from "./table.ts";

/** Moves the one-shard checkpoint at `draft` to `prefix`, on the same file system. */
export function install(draft: string, prefix: string): void {
  for (const step of installSteps(draft, prefix)) step();
}

/** After each of these, `prefix` holds all of the old checkpoint or all of the new one. */
export function installSteps(draft: string, prefix: string): (() => void)[] {
  const data = shardFile(draft, 0, 1);
  const detour = [
    () => duplicate(data, shardFile(prefix, 0, 2)),
    () => writeFileAtomic(indexFile(prefix), withTwoShards(indexFile(draft))),
  ];
  return [
    () => [data, indexFile(draft)].forEach(flush),
    ...(usesOneShard(prefix) ? detour : []),
    () => renameSync(data, shardFile(prefix, 0, 1)),
    () => renameSync(indexFile(draft), indexFile(prefix)),
    () => removeOtherShards(prefix),
  ];
}

function usesOneShard(prefix: string): boolean {
  if (!isFile(indexFile(prefix))) return false;
  try {
    return readIndex(indexFile(prefix)).shardCount === 1;
  } catch {
    // What cannot be read here may still be readable elsewhere, and one shard is the usual count.
    return true;
  }
}

/** The second shard holds nothing, and readers open only the shards that they need. */
function withTwoShards(file: string): Uint8Array {
  const index = readFileSync(file);
  editRows(index, ([key, value]) => {
    // The header starts with `num_shards`: a byte for its tag, and one for its value.
    if (key === "") value[1] = 2;
  });
  return index;
}

function duplicate(from: string, to: string): void {
  rmSync(to, { force: true });
  try {
    linkSync(from, to);
  } catch {
    // Not every file system has hard links.
    copyFileSync(from, to);
    flush(to);
  }
}

function flush(file: string): void {
  const descriptor = openSync(file, "r+");
  try {
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

function removeOtherShards(prefix: string): void {
  const [folder, stem] = [dirname(prefix), basename(prefix)];
  for (const name of namesIn(folder)) {
    const isOurs = name !== stem && name.replace(SHARD_SUFFIX, "") === stem;
    if (isOurs && name !== shardFile(stem, 0, 1)) rmSync(join(folder, name), { force: true });
  }
}
