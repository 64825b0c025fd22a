/** One file as a table: its columns' names, and the rows that are data. */
import { invalid } from "../../../ffi/error.ts";
import { dataRows } from "./data_rows.ts";
import { detectDelimiter, findHeader } from "./layout.ts";
import { detectMarks, type Mark } from "./numbers.ts";
import { askedColumns, type CsvOptions } from "./options.ts";
import { isBlank, parseRows, type Row } from "./rows.ts";
import { readText } from "./text.ts";

/** The characters that the delimiter is found from. */
const HEAD = 2 ** 15;
/** The header, the decimal marks and the empty columns are found from this many rows or characters. */
const SAMPLE = { rows: 1000, characters: 2 ** 22 };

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
  return { ...table, rows: dataRows({ ...table, rows: prepend(body, rows) }, header, options) };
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
