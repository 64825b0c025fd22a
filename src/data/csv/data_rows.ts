/** Tells the rows of data from footers, totals, repeated headers and rows of the wrong length. */
import { show } from "../../../meta/show.ts";
import { isMissing } from "./cells.ts";
import { isNumber } from "./numbers.ts";
import type { CsvOptions } from "./options.ts";
import { isBlank, type Row } from "./rows.ts";
import type { Table } from "./table.ts";
import { fault } from "./text.ts";

const TOTAL =
  /^(?:grand )?(?:totals?|totale|totaal|sum|summe|gesamt(?:summe|ergebnis)?|合計|合计|итого)(?: g[eé]n[eé]ral)?\s*(?::|\(.*\))?$/i;
const SUBTOTAL = /^(?:sub[ -]?total|zwischensumme|sous-total)\s*:?$/i;

export function* dataRows(table: Table, header: Row | undefined, options: CsvOptions): Generator<Row> {
  const { path, rows } = table;
  const { footer = 0, totals } = options;
  const fits = rowFilter(table, header, options);
  const isData = ({ cells, line }: Row, pattern: RegExp): boolean => {
    const label = cells.find((cell) => /\p{L}/u.test(cell))?.trim() ?? "";
    if (totals === "keep" || !pattern.test(label)) return true;
    if (totals === "skip") return false;
    const advice = 'Pass { totals: "skip" } to leave it out, or { totals: "keep" } if it is data';
    throw fault(path, line, `${show(label)} looks like the label of a row of totals. ${advice}`);
  };
  // A ring of the footer's rows and the one before them.
  const held: Row[] = [];
  let count = 0;
  for (const row of rows) {
    const next = held[count % (footer + 1)];
    held[count++ % (footer + 1)] = row;
    if (next && (!next.cells.some(maySaySubtotal) || isData(next, SUBTOTAL)) && fits(next)) yield next;
  }
  const last = held[count % (footer + 1)];
  if (last && isData(last, TOTAL) && isData(last, SUBTOTAL) && fits(last)) yield last;
}

/** A quick test, for every cell of every row. */
function maySaySubtotal(cell: string): boolean {
  return cell.length >= "subtotal".length && /total|summe/i.test(cell);
}

/** Keeps the rows that have a cell for each column, but not repeats of the header, as joined files have. */
function rowFilter(
  { path, names, delimiter }: Table,
  header: Row | undefined,
  { ragged, quotes }: CsvOptions,
): (row: Row) => boolean {
  const hasGaps = names.includes(undefined);
  const firstName = header?.cells[0]?.trim();
  const repeatsHeader = ({ cells }: Row): boolean =>
    names.length > 1 &&
    cells[0]?.trim() === firstName &&
    header?.cells.every((cell, index) => cell.trim() === (cells[index] ?? "").trim()) === true;
  return (row) => {
    const { cells, line } = row;
    if (repeatsHeader(row) || (row.length === 1 && names.length > 1)) return false;
    if (row.spansLines && quotes === undefined && mayBeSeveralRows(row, delimiter, names.length)) {
      const advice =
        "Pass { quotes: false } if the quote is plain text, or { quotes: true } if they are one row";
      throw fault(path, line, `a quote joins lines that each look like a row. ${advice}`);
    }
    const stray =
      hasGaps || cells.length > names.length
        ? cells.find((cell, index) => names[index] === undefined && !isBlank(cell))
        : undefined;
    if (stray === undefined && (cells.length >= names.length || ragged === "pad")) return true;
    if (ragged === "skip") return false;
    const text = show(cells.join(delimiter));
    const problem =
      stray === undefined
        ? `${text} has ${cells.length} of the ${names.length} fields. Pass { ragged: "pad" } or { ragged: "skip" }, or { footer } for notes below the table`
        : `${text} has ${show(stray)} outside the ${names.length} columns. Quote fields that hold ${show(delimiter)}, name every column with { names }, or pass { ragged: "skip" }`;
    throw fault(path, line, problem);
  };
}

/**
 * Whether each line of a row has a field for each column. Plain text with commas often does, so a column must
 * also have a number on every line. Between tabs the lines may also be all text.
 */
function mayBeSeveralRows({ cells }: Row, delimiter: string, width: number): boolean {
  const lines = cells
    .join(delimiter)
    .split("\n")
    .filter(Boolean)
    .map((line) => line.split(delimiter));
  if (lines.length < 2 || lines.some((fields) => fields.length !== width)) return false;
  const mayBeNumber = (cell: string) => isNumber(cell) || (!isBlank(cell) && isMissing(cell, {}));
  const numbers = lines[0]!.map((_, at) => lines.filter((fields) => mayBeNumber(fields[at]!)).length);
  return numbers.includes(lines.length) || (delimiter === "\t" && !numbers.some(Boolean));
}
