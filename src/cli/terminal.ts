/** Output that is safe to show in a terminal, and complete by the time the process ends. */
import { writeAll } from "../io/atomic.ts";

/** Control characters other than newline and tab, and those that reorder or break a line. */
const UNSAFE = /[^\P{Cc}\n\t]|[\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;

const escaped = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;

/** Spells out the characters that a terminal would act on. Valid JSON stays valid, and equal. */
export function escapeText(text: string): string {
  return text.replace(UNSAFE, escaped);
}

/** As `escapeText`, for a name that must stay on its line. */
export function escapeLine(text: string): string {
  return escapeText(text).replace(/[\n\t]/g, escaped);
}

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
