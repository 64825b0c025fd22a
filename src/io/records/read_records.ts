import { checkChoice, checkInteger, checkOptions } from "../../base/options.ts";
import { COMPRESSIONS, MAX_RECORD_BYTES, type RecordCompression } from "./format.ts";
import { expandPattern } from "./paths.ts";
import { RecordReader } from "./reader.ts";

/** Options of {@link readRecords}. */
export interface ReadRecordsOptions {
  /** By default, each file's is detected from its content. */
  compression?: RecordCompression;
  /** A longer record is refused before it is allocated. The default, and the most, is 1 GiB. */
  maxRecordBytes?: number;
}

/**
 * Streams the records of TFRecord files, given a path, a glob, shards as `name@N`, or a list of those.
 * Checksums are verified: a damaged file gives every record before the fault, then throws `DATA_LOSS`.
 *
 * @example
 * ```ts
 * new tf.RecordWriter("words.tfrecord").write("one").write("two").close();
 * for (const record of tf.readRecords("words.tfrecord")) console.log(new TextDecoder().decode(record));
 * ```
 */
export function readRecords(
  files: string | readonly string[],
  options: ReadRecordsOptions = {},
): Generator<Uint8Array, void, undefined> {
  const attempt = "read records";
  checkOptions(attempt, options, ["compression", "maxRecordBytes"]);
  const { compression, maxRecordBytes = MAX_RECORD_BYTES } = options;
  if (compression !== undefined) checkChoice(attempt, "compression", compression, COMPRESSIONS);
  checkInteger(attempt, "maxRecordBytes", maxRecordBytes, [0, MAX_RECORD_BYTES]);
  return recordsOf(expandPattern(files), { compression, maxRecordBytes });
}

function* recordsOf(paths: string[], options: ReadRecordsOptions): Generator<Uint8Array, void, undefined> {
  for (const path of paths) {
    using reader = new RecordReader(path, options);
    for (let record = reader.read(); record; record = reader.read()) yield record;
  }
}
