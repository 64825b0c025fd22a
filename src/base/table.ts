import { escapeLine } from "./escape.ts";

interface TableOptions {
  readonly indent?: number;
  /** A row above the others. */
  readonly heading?: readonly string[];
  /** The columns that are aligned to the right, as figures are. */
  readonly right?: readonly number[];
  /** Rows past this many are only counted. */
  readonly most?: number;
}

/** Lines up rows of cells in columns, two spaces apart. */
export function table(
  rows: readonly (readonly string[])[],
  { indent = 0, heading, right = [], most = Infinity }: TableOptions = {},
): string {
  const cells = [...(heading ? [heading] : []), ...rows.slice(0, most)].map((row) => row.map(escapeLine));
  const widths: number[] = [];
  for (const row of cells) {
    for (const [i, cell] of row.entries()) widths[i] = Math.max(widths[i] ?? 0, cell.length);
  }
  const pad = (cell: string, i: number) => cell[right.includes(i) ? "padStart" : "padEnd"](widths[i]!);
  const lines = cells.map((row) => row.map(pad).join("  "));
  if (rows.length > most) lines.push(`and ${rows.length - most} more`);
  return lines.map((line) => (" ".repeat(indent) + line).trimEnd()).join("\n");
}
