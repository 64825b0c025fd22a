import { escapeLine } from "./escape.ts";

/** Lines up rows of cells in columns, two spaces apart. */
export function table(
  rows: readonly (readonly string[])[],
  { indent = 0 }: { indent?: number } = {},
): string {
  const cells = rows.map((row) => row.map(escapeLine));
  const widths: number[] = [];
  for (const row of cells) {
    for (const [i, cell] of row.entries()) widths[i] = Math.max(widths[i] ?? 0, cell.length);
  }
  const line = (row: string[]) => row.map((cell, i) => cell.padEnd(widths[i]!)).join("  ");
  return cells.map((row) => (" ".repeat(indent) + line(row)).trimEnd()).join("\n");
}
