/** Output that is safe to show in a terminal, and complete by the time the process ends. */

import { writeAll } from "../base/atomic.ts";
import { escapeText } from "../base/escape.ts";

/** Writes a line, escaped, to standard output. */
export function print(text: string): void {
  writeAll(1, `${escapeText(text)}\n`);
}

/** Writes a line, escaped, to standard error. */
export function printError(text: string): void {
  writeAll(2, `${escapeText(text)}\n`);
}

/** Whether `error` came of the reader going away, as `head` does. */
export function isClosedPipe(error: unknown): boolean {
  if (!(error instanceof Error)) return false;
  return (error as NodeJS.ErrnoException).code === "EPIPE" || isClosedPipe(error.cause);
}
