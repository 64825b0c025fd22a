import { TensorFlowError } from "../../ffi/error.ts";
import { looksLikeRecords } from "../io/records/detect.ts";
import { readRecords } from "../io/records/read_records.ts";

/** tf.data does not say which file is damaged, so record files are read again to find it. */
export function blameFile(files: readonly string[], problem: string): Error | undefined {
  if (files.length === 1) return new TensorFlowError("DATA_LOSS", `Cannot read ${files[0]}: ${problem}`);
  if (!/record/.test(problem) && files.some((file) => !isRecordFile(file))) return undefined;
  for (const file of files) {
    try {
      for (const _ of readRecords(file));
    } catch (error) {
      if (error instanceof TensorFlowError && error.code === "DATA_LOSS") return error;
    }
  }
  return undefined;
}

function isRecordFile(path: string): boolean {
  try {
    return looksLikeRecords(path);
  } catch {
    return true; // Too damaged to tell.
  }
}
