export type { CsvOptions } from "./csv/mod.ts";
export { Dataset } from "./dataset.ts";
export type { ImageFolderOptions } from "./image_folder.ts";
export { type FeatureSpec, parseExample } from "./parse_example.ts";
export type {
  BatchOptions,
  BucketOptions,
  DatasetFileOptions,
  ElementSpec,
  EnumerateOptions,
  InterleaveOptions,
  ListFilesOptions,
  PaddedBatchOptions,
  ParallelOptions,
  RaggedBatchOptions,
  ShuffleOptions,
  WindowOptions,
} from "./types.ts";
