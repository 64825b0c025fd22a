/** Counts, sizes and ranges as people write them. */
import { showAmount } from "../diagnostics/profile/format.ts";

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

export function showBytes(bytes: number): string {
  return showAmount(bytes, "B");
}

export function showRange(least: number, most: number): string {
  return least === most ? `${least}` : `${least} to ${most}`;
}

/** The start of a text that is longer than `length`. */
export function clip(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length - 3).toWellFormed()}...` : text;
}
