/** Reads what was logged for TensorBoard. */

import { statSync } from "node:fs";
import { TensorFlowError } from "../../../ffi/error.ts";
import { decode } from "../../../meta/protos/mod.ts";
import { fileError } from "../../base/file_errors.ts";
import { refuseStray } from "../../base/options.ts";
import { localPath } from "../../base/paths.ts";
import { RecordReader } from "../records/reader.ts";
import { decodeSummary } from "./decode_summary.ts";
import { eventFilesIn } from "./event_files.ts";
import type { SummaryEvent } from "./types.ts";

/**
 * Streams the values in an event file, or in all those under a log folder, from TensorFlow 1 or 2. A file
 * that is still being written gives the values that are whole. A corrupt one gives those before the fault,
 * then throws `DATA_LOSS`.
 *
 * @example
 * ```ts
 * new tf.SummaryWriter("logs/train").scalar("loss", 0.25, 1);
 * for (const { run, step, tag, value } of tf.readEvents("logs")) console.log(run, step, tag, value);
 * ```
 */
export function readEvents(path: string | URL, ...extra: []): Generator<SummaryEvent, void, undefined> {
  refuseStray("run tf.readEvents", [path], extra);
  const local = localPath(path, "read events");
  try {
    return statSync(local).isDirectory() ? eventsOfFolder(local) : eventsOfFile(local, new Map());
  } catch (cause) {
    throw fileError(`read ${local}`, cause);
  }
}

function* eventsOfFolder(folder: string): Generator<SummaryEvent, void, undefined> {
  const pluginsByRun = new Map<string, Map<string, string>>();
  for (const { file, run } of eventFilesIn(folder)) {
    if (!pluginsByRun.has(run)) pluginsByRun.set(run, new Map());
    for (const event of eventsOfFile(file, pluginsByRun.get(run)!)) yield { run, ...event };
  }
}

/** A writer may name a tag's plug-in only the first time, so `plugins` remembers them. */
function* eventsOfFile(file: string, plugins: Map<string, string>): Generator<SummaryEvent, void, undefined> {
  using reader = new RecordReader(file, { allowIncomplete: true });
  for (;;) {
    const { index, offset } = reader;
    const record = reader.read();
    if (!record) return;
    let events: SummaryEvent[];
    try {
      events = eventsOfRecord(record, plugins);
    } catch (cause) {
      const isTooLarge = cause instanceof TensorFlowError && cause.code === "RESOURCE_EXHAUSTED";
      const message = `Cannot read ${file}: record ${index} at byte ${offset} is not a readable event (${(cause as Error).message})`;
      throw new TensorFlowError(isTooLarge ? "RESOURCE_EXHAUSTED" : "DATA_LOSS", message, { cause });
    }
    yield* events;
  }
}

function eventsOfRecord(record: Uint8Array, plugins: Map<string, string>): SummaryEvent[] {
  const { step, wall_time: wallTime, summary } = decode("Event", record);
  // Other messages decode too, as events with nothing in them.
  if (!wallTime && !summary && decode("Example", record).features)
    throw new Error("it looks like an Example: use readRecords");
  return (summary?.value ?? []).flatMap((message) => {
    const tag = message.tag || message.node_name;
    const plugin = message.metadata?.plugin_data?.plugin_name;
    if (plugin) plugins.set(tag, plugin);
    const value = decodeSummary(message, plugins.get(tag) ?? "");
    return value ? [{ step: Number(step), wallTime, tag, ...value }] : [];
  });
}
