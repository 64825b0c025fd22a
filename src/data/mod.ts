export type { CsvOptions } from "./csv/mod.ts";
export { Dataset } from "./dataset.ts";
export { type FeatureSpec, parseExample } from "./parse_example.ts";
export type {
  BatchOptions,
  DatasetFileOptions,
  ElementSpec,
  InterleaveOptions,
  ListFilesOptions,
  PaddedBatchOptions,
  ParallelOptions,
  ShuffleOptions,
} from "./types.ts";
