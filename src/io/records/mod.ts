/** TFRecord files, and the Examples in them. */
export type { RecordCompression } from "./format.ts";
export { type ReadRecordsOptions, readRecords } from "./read_records.ts";
export { RecordWriter, type RecordWriterOptions } from "./writer.ts";
