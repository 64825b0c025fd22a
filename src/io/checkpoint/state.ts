/** The text file called `checkpoint`, which names a folder's checkpoints. */
import { readFileSync } from "node:fs";
import { isAbsolute, join, relative, resolve } from "node:path";
import { TensorFlowError } from "../../../ffi/error.ts";
import { formatText, parseText } from "../../../meta/protos/mod.ts";
import { writeFileAtomic } from "../../base/atomic.ts";
import { fileError } from "../../base/file_errors.ts";
import { indexFile, isFile, statIfAny } from "./files.ts";

const MAX_STATE_BYTES = 2 ** 24;

/** Prefixes, as paths that can be opened from the working directory. `all` runs from oldest to newest. */
export interface CheckpointState {
  readonly latest: string;
  readonly all: readonly string[];
}

export const stateFile = (folder: string): string => join(folder, "checkpoint");

/** Undefined where the folder has no state file, or that names nothing. The prefixes need not exist. */
export function readCheckpointState(folder: string): CheckpointState | undefined {
  const file = stateFile(folder);
  const stats = statIfAny(file);
  if (!stats?.isFile()) return undefined;
  if (stats.size > MAX_STATE_BYTES) {
    const message = `Cannot read ${file}: it has ${stats.size} bytes, and the limit is ${MAX_STATE_BYTES}`;
    throw new TensorFlowError("RESOURCE_EXHAUSTED", message);
  }
  try {
    const state = parseText("CheckpointState", readFileSync(file, "utf8"));
    if (!state.model_checkpoint_path) return undefined;
    const latest = placed(state.model_checkpoint_path, folder);
    const all = new Set(state.all_model_checkpoint_paths.map((path) => placed(path, folder)));
    return { latest, all: [...all.add(latest)] };
  } catch (cause) {
    if (!(cause instanceof TensorFlowError) || cause.code !== "DATA_LOSS")
      throw fileError(`read ${file}`, cause);
    const message = `Cannot read ${file}: it is damaged (${cause.message}). Name a checkpoint by its prefix`;
    throw new TensorFlowError("DATA_LOSS", message, { cause });
  }
}

/** Replaces the state file in one step. It holds relative paths, so the folder can be moved. */
export function writeCheckpointState(folder: string, { latest, all }: CheckpointState): void {
  const newest = relative(folder, latest);
  const older = all.map((prefix) => relative(folder, prefix)).filter((path) => path !== newest);
  const paths = [...older, newest];
  const timestamps = paths.map((path) => savedAt(join(folder, path)));
  const state = {
    model_checkpoint_path: newest,
    all_model_checkpoint_paths: paths,
    all_model_checkpoint_timestamps: timestamps,
    // Python's CheckpointManager drops from its list each entry that is not newer than this.
    last_preserved_timestamp: timestamps.reduce((a, b) => Math.min(a, b)) - 1,
  };
  writeFileAtomic(stateFile(folder), formatText("CheckpointState", state));
}

/** In seconds since the epoch. */
function savedAt(prefix: string): number {
  return Number(statIfAny(indexFile(prefix))?.mtimeMs ?? Date.now()) / 1000;
}

/**
 * TF1 writes absolute paths, which outlive a move or a copy of the folder. Then the checkpoint of that
 * name in the folder is meant, even if the original is still there.
 */
function placed(path: string, folder: string): string {
  const stated = isAbsolute(path) ? path : join(folder, path);
  const isInside = !relative(resolve(folder), resolve(stated)).startsWith("..");
  if ((isInside || !isAbsolute(path)) && isFile(indexFile(stated))) return stated;
  const beside = join(folder, path.split(/[/\\]/).at(-1)!);
  return isFile(indexFile(beside)) ? beside : stated;
}
