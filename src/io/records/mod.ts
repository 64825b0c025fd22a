/** TFRecord files, and the Examples in them. */
export {
  decodeExample,
  decodeSequenceExample,
  encodeExample,
  encodeSequenceExample,
  type SequenceExample,
} from "./example.ts";
export type { FeatureInput, FeatureValues } from "./feature.ts";
export type { RecordCompression } from "./format.ts";
export { type ReadRecordsOptions, readRecords } from "./read_records.ts";
export { RecordWriter, type RecordWriterOptions } from "./writer.ts";
