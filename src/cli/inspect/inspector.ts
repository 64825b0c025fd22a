/** What `tfi inspect` needs for each kind of file. */

/** What was found in a file. Each form is worked out only if it is asked for. */
export interface Report {
  /** Plain data, for `--json`. */
  json(): unknown;
  /** Paragraphs to print. */
  text(): string[];
  /** Graphviz source, for a file that holds a graph. */
  dot?(): string;
}

/** The flags that narrow a report. A kind ignores those that it has no use for. */
export interface InspectOptions {
  /** With commas between them. */
  readonly tags?: string;
  readonly signature?: string;
}

/** Each kind's module exports one of these, as `inspect`. */
export type Inspector = (path: string, options: InspectOptions) => Report;
