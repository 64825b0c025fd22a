import { invalid, type TensorFlowError } from "../../../ffi/error.ts";

/** The error for a problem on one line of a file. */
export function fault(path: string, line: number, problem: string): TensorFlowError {
  return invalid(`Cannot read ${path}, line ${line}: ${problem}`);
}
