/** Finds a file's delimiter and header from its first rows. */
import { show } from "../../../meta/show.ts";
import { fold } from "./names.ts";
import { isNumber } from "./numbers.ts";
import { askedColumns, type CsvOptions } from "./options.ts";
import { isBlank, parseRows, type Row } from "./rows.ts";
import { fault } from "./text.ts";

const DELIMITERS = [",", ";", "\t", "|"];
/** The rows that are looked at, and so the furthest down that a header is found unaided. */
const ROWS = 100;

/** The delimiter that splits the most rows of `head` into the same number of fields. */
export function detectDelimiter(path: string, head: string, { quotes }: CsvOptions): string {
  const [best, next] = DELIMITERS.map((delimiter) => {
    const rows = firstRows(head, delimiter, quotes);
    const split = rows.filter(({ cells }) => cells.length > 1);
    const counts = Map.groupBy(split, ({ cells }) => cells.length);
    const alike = [...counts.values()].sort((a, b) => b.length - a.length)[0] ?? [];
    // In a file of one column, a few cells may hold any of these.
    const plausible =
      2 * split.length >= rows.length ||
      split[0] === rows[0] ||
      (alike.length > 1 && alike.at(-1) === rows.at(-1));
    return { delimiter, score: plausible ? alike.length : 0, first: alike[0] };
  }).sort((a, b) => b.score - a.score);
  if (!best?.first || best.score === 0) return ",";
  if (next?.score !== best.score) return best.delimiter;
  // Commas that only ever stand between digits are decimal marks.
  if (best.delimiter === "," && !/\D,|,\D/.test(head.slice(head.indexOf("\n")))) return next.delimiter;
  const both = `${show(best.delimiter)} and ${show(next.delimiter)}`;
  const text = show(best.first.cells.join(best.delimiter));
  throw fault(
    path,
    best.first.line,
    `both ${both} split ${text} and the rows after it evenly. Choose with { delimiter }`,
  );
}

function firstRows(head: string, delimiter: string, quotes: boolean | undefined): Row[] {
  const rows: Row[] = [];
  try {
    for (const row of parseRows([head], { path: "", delimiter, quotes })) if (rows.push(row) === ROWS) break;
  } catch {
    // Quotes that make no sense with this delimiter end its run of rows.
  }
  return rows;
}

/** The index of the header among a file's first rows, or -1 if it has none. */
export function findHeader(path: string, sample: readonly Row[], options: CsvOptions): number {
  const { header, names, columns } = options;
  if (typeof header === "boolean") return header ? 0 : -1;
  if (header !== undefined) {
    const index = sample.findIndex(({ line }) => line === header);
    if (index < 0)
      throw fault(path, header, "no row starts here, so it cannot be the header. Check { header }");
    return index;
  }
  const rows = sample.slice(0, ROWS);
  const wanted = names ? [] : askedColumns(columns).map(([name]) => fold(name));
  const named = rows.findIndex(({ cells }) => {
    const found = new Set(cells.map(fold));
    return wanted.length > 0 && wanted.every((name) => found.has(name));
  });
  if (named >= 0) return named;
  const index = skipTitles(rows);
  const { line, cells } = rows[index] as Row;
  if (looksLikeData(cells, rows.slice(index + 1))) {
    const advice = `Pass { header: false } if there is none, or its line, as in { header: ${rows[0]?.line} }`;
    throw fault(path, line, `${show(cells.join(", "))} looks like data, not a header. ${advice}`);
  }
  const title = rows[index - 1];
  if (title && mayBeOneColumn(rows, index)) {
    const advice = `Pass { header: ${line} } for a title; for a header, quote the fields below it`;
    throw fault(
      path,
      title.line,
      `${show(title.cells[0])} may be a title, or the header of one column. ${advice}`,
    );
  }
  return index;
}

/** Whether a supposed title and header could as well be "name" above "Smith, Ann". */
function mayBeOneColumn(rows: readonly Row[], index: number): boolean {
  const above = rows[index - 1]?.cells ?? [];
  if (above.length !== 1 || followsGap(rows, index) || headsNumbers(rows, index)) return false;
  return !above[0]?.includes(" ") || rows[index]?.cells[1]?.startsWith(" ") === true;
}

/** The index of the first row that is not a title or a note above the table. */
function skipTitles(rows: readonly Row[]): number {
  const widths = rows.map(filled).sort((a, b) => a - b);
  const isWide = (widths.at(-1) ?? 0) > 1 && (rows.at(-1)?.cells.length ?? 0) > 1;
  const usual = Math.max(widths[widths.length >> 1] ?? 0, isWide || (widths.at(-2) ?? 0) > 1 ? 2 : 1);
  if (usual === 1) {
    // One column: only a gap, and then a word above numbers, tells a title from a header.
    const last = rows.findLastIndex(({ cells }) => !cells.some(isNumber));
    return last > 0 && last < 5 && followsGap(rows, last) && headsNumbers(rows, last) ? last : 0;
  }
  const start = rows.findIndex((row) => filled(row) > 1 && !row.cells[0]?.startsWith("# "));
  if (start < 0) return 0;
  // A note of several cells, such as "Exported,2024-01-31", could be a header that lacks a name.
  const full = rows.findIndex((row, index) => index >= start && filled(row) >= usual);
  const isHeader =
    full > start && !rows[full]?.cells.some(isNumber) && (followsGap(rows, full) || headsNumbers(rows, full));
  if (isHeader) return full;
  // So could a title, as in ",value" above an index and one column.
  const above = rows[start - 1];
  return above && isBlank(above.cells[0]) && !followsGap(rows, start) && rows[start]?.cells.some(isNumber)
    ? start - 1
    : start;
}

function followsGap(rows: readonly Row[], index: number): boolean {
  return (rows[index]?.line ?? 0) > (rows[index - 1]?.line ?? 0) + 1;
}

/** Whether the row has a word in a column that has only numbers below it. */
function headsNumbers(rows: readonly Row[], index: number): boolean {
  const below = rows.slice(index + 1);
  const heads = (cell: string, at: number): boolean =>
    cell.trim().length > 0 &&
    !/^(n\/?a|null|none|\W+)$/i.test(cell.trim()) &&
    !isNumber(cell) &&
    isNumeric(below, at);
  return rows[index]?.cells.some(heads) ?? false;
}

/** Whether the row has numbers above all the columns of numbers, other than a run of years. */
function looksLikeData(cells: readonly string[], below: readonly Row[]): boolean {
  const heads = cells.filter((cell, at) => !isBlank(cell) && (below.length === 0 || isNumeric(below, at)));
  const areYears =
    heads.length > 1 &&
    heads.every((cell, at) => /^(19|20)\d\d$/.test(cell) && +cell === Number(heads[0]) + at);
  return heads.length > 0 && heads.every(isNumber) && !areYears;
}

function isNumeric(rows: readonly Row[], at: number): boolean {
  const cells = rows.map((row) => row.cells[at] ?? "").filter((cell) => !isBlank(cell));
  return 2 * cells.filter(isNumber).length > cells.length;
}

function filled({ cells }: Row): number {
  return cells.filter((cell) => !isBlank(cell)).length;
}
