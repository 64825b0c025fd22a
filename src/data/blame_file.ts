import { TensorFlowError } from "../../ffi/error.ts";

/** tf.data does not say which file is damaged. */
export function blameFile(files: readonly string[], problem: string): Error | undefined {
  if (files.length === 1) return new TensorFlowError("DATA_LOSS", `Cannot read ${files[0]}: ${problem}`);
  return undefined;
}
