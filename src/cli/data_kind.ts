/** Tells checkpoints, event logs and records apart by their content. */
import { existsSync, type Stats, statSync } from "node:fs";
import { basename, join } from "node:path";
import { decode } from "../../meta/protos/mod.ts";
import { namesIn, SHARD_SUFFIX } from "../io/checkpoint/files.ts";
import { endsLikeTable } from "../io/checkpoint/table.ts";
import { eventFilesIn, isEventFileName } from "../io/events/event_files.ts";
import { looksLikeRecords } from "../io/records/detect.ts";
import { readRecords } from "../io/records/mod.ts";
import { readPart } from "../io/sniff.ts";

const RECORDS_NAME = /\.tfrec(ords?)?(-\d+-of-\d+)?(\.(gz|z|zlib))?$/i;

/** Undefined where there is a fault: whatever then reads the path meets it too, and reports it. */
export function statOf(path: string): Stats | undefined {
  try {
    return statSync(path);
  } catch {
    return undefined;
  }
}

/** A prefix, one of a checkpoint's files, or a folder of them that is not a SavedModel. */
export function isCheckpoint(path: string): boolean {
  const stats = statOf(path);
  if (!stats) return existsSync(`${path}.index`);
  if (stats.isDirectory()) {
    return (
      !holdsModel(path) &&
      namesIn(path).some((name) => name.endsWith(".index") && isCheckpoint(join(path, name)))
    );
  }
  if (!stats.isFile()) return false;
  if (SHARD_SUFFIX.test(path)) return true;
  const tail = readPart(path, { start: Math.max(0, stats.size - 8), length: 8 });
  if (stats.size >= 8 && endsLikeTable(tail)) return true;
  const head = new TextDecoder().decode(readPart(path, { length: 32 }));
  // A damaged index has lost its mark, and the checkpoint reader is the one to say so.
  return head.startsWith("model_checkpoint_path:") || (path.endsWith(".index") && !holdsRecords(path));
}

/** An event file, or a folder with some in or under it that is not a SavedModel. */
export function holdsEvents(path: string): boolean {
  const stats = statOf(path);
  if (stats?.isDirectory()) return !holdsModel(path) && !eventFilesIn(path).next().done;
  if (!stats?.isFile()) return false;
  try {
    for (const record of readRecords(path)) return isEvent(record);
  } catch {
    // With no whole record to go by, only the name is left.
  }
  return isEventFileName(basename(path));
}

function isEvent(record: Uint8Array): boolean {
  try {
    const { wall_time, file_version, summary, graph_def, session_log } = decode("Event", record);
    const holdsSomething =
      file_version?.startsWith("brain.Event") || summary?.value.length || graph_def || session_log;
    // Other messages decode too, but none has a time where an Event does.
    return wall_time !== 0 && Boolean(holdsSomething);
  } catch {
    return false;
  }
}

/** A file of records, a folder of them, or a pattern, which nothing else takes. */
export function holdsRecords(path: string): boolean {
  const stats = statOf(path);
  if (!stats) return /[*?[]|@\d+(\.|$)/.test(path);
  return stats.isDirectory() ? !holdsModel(path) && recordFilesIn(path).length > 0 : isRecordFile(path);
}

/** What `readRecords` should be given for a path: for a folder, its record files. */
export function recordsAt(path: string): string[] {
  const files = statOf(path)?.isDirectory() ? recordFilesIn(path) : [];
  return files.length > 0 ? files : [path];
}

function recordFilesIn(folder: string): string[] {
  const visible = namesIn(folder).filter((name) => !name.startsWith("."));
  return visible
    .sort()
    .map((name) => join(folder, name))
    .filter(isRecordFile);
}

/** The name speaks for a file that is damaged or empty. */
function isRecordFile(path: string): boolean {
  return Boolean(statOf(path)?.isFile()) && (RECORDS_NAME.test(path) || looksLikeRecords(path));
}

function holdsModel(folder: string): boolean {
  return ["saved_model.pb", "saved_model.pbtxt"].some((name) => existsSync(join(folder, name)));
}
