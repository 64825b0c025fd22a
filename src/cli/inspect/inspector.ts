/** What `tfi inspect` needs for each kind of file. */
import { TensorFlowError } from "../../../ffi/error.ts";

/** What was found in a file. Each form is worked out only if it is asked for. */
export interface Report {
  /** Plain data, for `--json`. */
  json(): unknown;
  /** Paragraphs to print. */
  text(): string[];
  /** Graphviz source, for a file that holds a graph. */
  dot?(): string;
  /** The damage at which reading stopped. The report is of what came before. */
  readonly fault?: TensorFlowError;
}

/** The flags that narrow a report. A kind ignores those that it has no use for. */
export interface InspectOptions {
  /** With commas between them. */
  readonly tags?: string;
  readonly signature?: string;
  /** The one tensor of a checkpoint to show. */
  readonly tensor?: string;
  /** How many records to show. */
  readonly limit?: number;
}

/** Each kind's module exports one of these, as `inspect`. */
export type Inspector = (path: string, options: InspectOptions) => Report;

/** Runs `read`, and gives the `DATA_LOSS` that stopped it, if one did. */
export function faultOf(read: () => void): TensorFlowError | undefined {
  try {
    read();
    return undefined;
  } catch (error) {
    if (error instanceof TensorFlowError && error.code === "DATA_LOSS") return error;
    throw error;
  }
}
