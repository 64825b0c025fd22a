/** One file as a table: its columns' names, and the rows that are data. */
import { invalid } from "../../../ffi/error.ts";
import { show } from "../../../meta/show.ts";
import { fault } from "./fault.ts";
import { detectDelimiter, findHeader } from "./layout.ts";
import { detectMarks, type Mark } from "./numbers.ts";
import { askedColumns, type CsvOptions } from "./options.ts";
import { isBlank, parseRows, type Row } from "./rows.ts";
import { readText } from "./text.ts";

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
  const delimiter = options.delimiter ?? hint?.[1] ?? detectDelimiter(path, head);
  const rows = parseRows(prepend([head], text), { path, delimiter });
  const sample = readAhead(rows, ({ cells }) =>
    Math.max(1 / SAMPLE.rows, cells.join().length / SAMPLE.characters),
  );
  if (sample.length === 0) throw invalid(`Cannot read ${path}: it is empty`);

  const index = findHeader(path, sample, options);
  const header = sample[index];
  const body = sample.slice(index + 1);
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
  const cells = header?.cells ?? body[0]?.cells.map(() => "") ?? [];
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
  const held: Row[] = [];
  for (const row of rows) {
    const next = held.push(row) > footer + 1 ? held.shift() : undefined;
    if (next && isData(next, SUBTOTAL)) yield next;
  }
  const last = held.length > footer ? held[0] : undefined;
  if (last && isData(last, TOTAL) && isData(last, SUBTOTAL)) yield last;
}

/** The rows that have a cell for each column, without repeats of the header, as joined files have. */
function* regular(
  { path, names, rows, delimiter }: Table,
  header: Row | undefined,
  { ragged }: CsvOptions,
): Generator<Row> {
  const hasGaps = names.includes(undefined);
  const repeatsHeader = ({ cells }: Row): boolean =>
    names.length > 1 &&
    header?.cells.every((cell, index) => cell.trim() === (cells[index] ?? "").trim()) === true;
  for (const row of rows) {
    const { cells, line } = row;
    if (repeatsHeader(row)) continue;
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
