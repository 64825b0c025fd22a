/** The numbered checkpoints of one folder. All that is known of them is on disk, for any process to read. */
import { rmSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { fileError } from "../../base/file_errors.ts";
import { indexFile, isFile, namesIn, SHARD_SUFFIX, statIfAny } from "../../io/checkpoint/files.ts";
import { readCheckpointState, writeCheckpointState } from "../../io/checkpoint/state.ts";

export const prefixFor = (folder: string, number: number): string => join(folder, `ckpt-${number}`);

/** The numbers of the folder's checkpoints, listed or not, rising. An index is written after its data. */
function numbersIn(folder: string): number[] {
  if (!statIfAny(folder)) return [];
  return namesIn(folder)
    .map((name) => Number(/^ckpt-(0|[1-9]\d*)\.index$/.exec(name)?.[1]))
    .filter(Number.isSafeInteger)
    .sort((a, b) => a - b);
}

export const nextNumber = (folder: string): number => (numbersIn(folder).at(-1) ?? 0) + 1;

/** From oldest to newest. A folder that has lost its list is not empty, so its files are counted then. */
export function checkpointsIn(folder: string): string[] {
  const state = readCheckpointState(folder);
  if (!state) return numbersIn(folder).map((number) => prefixFor(folder, number));
  // The latest stays even if its files are gone: to restore an older one would go unnoticed.
  const older = state.all.filter((prefix) => prefix !== state.latest && isFile(indexFile(prefix)));
  return [...older, state.latest];
}

/** Has `write` make the checkpoint, lists it as the latest, and only then deletes those beyond `keep`. */
export function addCheckpoint(prefix: string, { keep, write }: { keep: number; write: () => void }): void {
  const folder = dirname(prefix);
  const listed = readCheckpointState(folder)?.all ?? [];
  write();
  const all = [
    ...listed.filter((other) => resolve(other) !== resolve(prefix) && isFile(indexFile(other))),
    prefix,
  ];
  const dropped = all.splice(0, Math.max(0, all.length - keep));
  writeCheckpointState(folder, { latest: prefix, all });
  // A list that was copied here may name checkpoints of another folder.
  for (const old of dropped) if (resolve(dirname(old)) === resolve(folder)) remove(old);
}

function remove(prefix: string): void {
  const [folder, stem] = [dirname(prefix), basename(prefix)];
  const shards = namesIn(folder).filter((name) => name !== stem && name.replace(SHARD_SUFFIX, "") === stem);
  try {
    for (const name of [indexFile(stem), ...shards]) rmSync(join(folder, name), { force: true });
  } catch (cause) {
    throw fileError(`delete the old checkpoint ${prefix}`, cause);
  }
}
