export { Dataset } from "./dataset.ts";
export type {
  BatchOptions,
  ElementSpec,
  InterleaveOptions,
  PaddedBatchOptions,
  ParallelOptions,
  ShuffleOptions,
} from "./types.ts";
