/** One file as a table: its columns' names, and the rows that are data. */
import { invalid } from "../../../ffi/error.ts";
import { show } from "../../../meta/show.ts";
import { detectDelimiter, findHeader } from "./layout.ts";
import { detectMarks, isNumber, type Mark } from "./numbers.ts";
import { askedColumns, type CsvOptions } from "./options.ts";
import { isBlank, parseRows, type Row } from "./rows.ts";
import { fault, readText } from "./text.ts";

/** The characters that the delimiter is found from. */
const HEAD = 2 ** 15;
/** The header, the decimal marks and the empty columns are found from this many rows or characters. */
const SAMPLE = { rows: 1000, characters: 2 ** 22 };
const TOTAL =
  /^(?:grand )?(?:totals?|totale|totaal|sum|summe|gesamt(?:summe|ergebnis)?|合計|合计|итого)(?: g[eé]n[eé]ral)?\s*(?::|\(.*\))?$/i;
const SUBTOTAL = /^(?:sub[ -]?total|zwischensumme|sous-total)\s*:?$/i;

/** An open file. */
export interface Table {
  readonly path: string;
  readonly delimiter: string;
  readonly headerLine: number;
  /** By position. A column with neither a name nor values has none. */
  readonly names: readonly (string | undefined)[];
  /** The decimal mark by position, where it is known. */
  readonly marks: readonly (Mark | undefined)[];
  readonly rows: Iterable<Row>;
}

/** Opens each file in turn, and closes it when the next is asked for or the loop ends. */
export function* openTables(paths: readonly string[], options: CsvOptions): Generator<Table> {
  for (const path of paths) {
    const text = readText(path, options.encoding);
    try {
      yield openTable(path, text, options);
    } finally {
      text.return(undefined);
    }
  }
}

function openTable(path: string, text: Generator<string>, options: CsvOptions): Table {
  let head = readAhead(text, (chunk) => chunk.length / HEAD).join("");
  const hint = /^"?sep=([^\n"])"?[,;\t]*(?=\n)/i.exec(head);
  if (hint) head = head.slice(hint[0].length);
  const delimiter = options.delimiter ?? hint?.[1] ?? detectDelimiter(path, head, options);
  const rows = parseRows(prepend([head], text), { ...options, path, delimiter });
  const start = readAhead(rows, ({ length }) => Math.max(1 / SAMPLE.rows, length / SAMPLE.characters));
  const sample = start.filter(({ cells }) => !cells.every(isBlank));
  if (sample.length === 0) throw invalid(`Cannot read ${path}: it is empty`);

  const header = sample[findHeader(path, sample, options)];
  const body = start.filter(({ line }) => line > (header?.line ?? 0));
  const names = nameColumns(header, body, options);
  const marks = options.decimal ? names.map(() => options.decimal) : detectMarks(body, names.length);
  const table = { path, delimiter, headerLine: header?.line ?? 1, names, marks };
  const data = withoutEnd(prepend(body, rows), path, options);
  return { ...table, rows: regular({ ...table, rows: data }, header, options) };
}

/** Takes items until their shares add up to one, and leaves the iterator open. */
function readAhead<T>(items: Iterator<T>, share: (item: T) => number): T[] {
  const taken: T[] = [];
  for (let total = 0; total < 1; ) {
    const next = items.next();
    if (next.done) break;
    taken.push(next.value);
    total += share(next.value);
  }
  return taken;
}

/** Puts back what was read ahead. */
function* prepend<T>(head: Iterable<T>, rest: Iterable<T>): Generator<T> {
  yield* head;
  yield* rest;
}

function nameColumns(header: Row | undefined, body: readonly Row[], options: CsvOptions): Table["names"] {
  if (options.names) return options.names;
  const cells = header?.cells ?? body.find(({ length }) => length > 1)?.cells.map(() => "") ?? [];
  const names = cells.map((cell, index) => {
    if (!isBlank(cell))
      return cell
        .trim()
        .replace(/^"(.*)"$/, "$1")
        .replace(/\s+/g, " ");
    return body.every((row) => isBlank(row.cells[index])) ? undefined : `column_${index + 1}`;
  });
  const used = names.slice(0, names.findLastIndex((name) => name !== undefined) + 1);
  const asked = askedColumns(options.columns).map(([name]) => name);
  const namesAll = !header && asked.length === used.length && !asked.some((name) => used.includes(name));
  return namesAll ? asked : used;
}

/** The rows without the footer and the totals. */
function* withoutEnd(rows: Iterable<Row>, path: string, { footer = 0, totals }: CsvOptions): Generator<Row> {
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
    if (next && (!next.cells.some(maySaySubtotal) || isData(next, SUBTOTAL))) yield next;
  }
  const last = held[count % (footer + 1)];
  if (last && isData(last, TOTAL) && isData(last, SUBTOTAL)) yield last;
}

/** A quick test, for every cell of every row. */
function maySaySubtotal(cell: string): boolean {
  return cell.length >= "subtotal".length && /total|summe/i.test(cell);
}

/** The rows that have a cell for each column, without repeats of the header, as joined files have. */
function* regular(
  { path, names, rows, delimiter }: Table,
  header: Row | undefined,
  { ragged, quotes }: CsvOptions,
): Generator<Row> {
  const hasGaps = names.includes(undefined);
  const firstName = header?.cells[0]?.trim();
  const repeatsHeader = ({ cells }: Row): boolean =>
    names.length > 1 &&
    cells[0]?.trim() === firstName &&
    header?.cells.every((cell, index) => cell.trim() === (cells[index] ?? "").trim()) === true;
  for (const row of rows) {
    const { cells, line } = row;
    if (repeatsHeader(row) || (row.length === 1 && names.length > 1)) continue;
    if (row.spansLines && quotes === undefined && mayBeSeveralRows(row, delimiter, names.length)) {
      const advice =
        "Pass { quotes: false } if the quote is plain text, or { quotes: true } if they are one row";
      throw fault(path, line, `a quote joins lines that each look like a row. ${advice}`);
    }
    const stray =
      hasGaps || cells.length > names.length
        ? cells.find((cell, index) => names[index] === undefined && !isBlank(cell))
        : undefined;
    if (stray === undefined && (cells.length >= names.length || ragged === "pad")) yield row;
    else if (ragged !== "skip") {
      const text = show(cells.join(delimiter));
      const problem =
        stray === undefined
          ? `${text} has ${cells.length} of the ${names.length} fields. Pass { ragged: "pad" } or { ragged: "skip" }, or { footer } for notes below the table`
          : `${text} has ${show(stray)} outside the ${names.length} columns. Quote fields that hold ${show(delimiter)}, name every column with { names }, or pass { ragged: "skip" }`;
      throw fault(path, line, problem);
    }
  }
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
  const numbers = lines[0]!.map((_, at) => lines.filter((fields) => isNumber(fields[at]!)).length);
  return numbers.includes(lines.length) || (delimiter === "\t" && !numbers.some(Boolean));
}
