/** Splits text into rows of cells. */
import { cannot, type TensorFlowError } from "../../../ffi/error.ts";
import { papaparse } from "../../../meta/lazy_packages.ts";
import type { CsvOptions } from "./options.ts";
import { countLines, fault } from "./text.ts";

/** The most characters in a row, and so in a field. It stops an unclosed quote from swallowing a file. */
export const ROW_LIMIT = 2 ** 24;

/** The cells of one row. */
export interface Row {
  /** The line on which it starts. */
  readonly line: number;
  readonly cells: readonly string[];
  /** The characters in it. */
  readonly length: number;
  /** Whether a quoted cell has a line break. */
  readonly spansLines: boolean;
}

/** How to split a file. */
interface Dialect extends Pick<CsvOptions, "quotes" | "emptyRows"> {
  readonly path: string;
  readonly delimiter: string;
}

/** Whether a cell is absent, empty or only spaces. */
export function isBlank(cell: string | undefined): boolean {
  return cell === undefined || cell.trim() === "";
}

/** The rows of the text. Those with only blank cells are left out, unless they are asked for. */
export function* parseRows(
  chunks: Iterable<string>,
  { path, delimiter, quotes, emptyRows }: Dialect,
): Generator<Row> {
  const parser = new (papaparse().Parser)({
    delimiter,
    newline: "\n",
    fastMode: quotes === false || undefined,
  });
  let line = 1;
  let pending = "";

  function* parse(moreToCome: boolean): Generator<Row> {
    const quoted = pending.includes('"');
    const { data, errors, meta } = parser.parse(pending, 0, moreToCome);
    pending = pending.slice(meta.cursor);
    for (let index = 0; index < data.length; index++) {
      if (errors[0]?.row === index) throw fault(path, line, quoteProblem(errors[0].code));
      const cells = data[index]!;
      let length = 0;
      let breaks = 0;
      for (const cell of cells) {
        length += cell.length + 1;
        if (quoted) breaks += countLines(cell);
      }
      if (length > ROW_LIMIT + cells.length) throw tooLong(path, line);
      const isPastEnd = !moreToCome && index === data.length - 1;
      if (emptyRows === "keep" ? !isPastEnd : !cells.every(isBlank))
        yield { line, cells, length, spansLines: breaks > 0 };
      line += 1 + breaks;
    }
  }

  // An unfinished row is parsed again from its start. Waiting until it has doubled keeps that linear.
  let enough = 0;
  for (const chunk of chunks) {
    pending += chunk;
    if (pending.length < enough) continue;
    yield* parse(true);
    if (pending.length > ROW_LIMIT) throw tooLong(path, line);
    enough = Math.min(2 * pending.length, ROW_LIMIT + 1);
  }
  if (pending && !pending.endsWith("\n")) pending += "\n";
  yield* parse(false);
}

function quoteProblem(code: string): string {
  const found =
    code === "MissingQuotes" ? "a quote is never closed" : "a quoted field goes on after its closing quote";
  return `${found}. Write a quote inside a quoted field as "", pass { quotes: false } if quotes are plain text, or check { delimiter }`;
}

function tooLong(path: string, line: number): TensorFlowError {
  const problem = `the row is over the limit of ${ROW_LIMIT} characters. Look for a quote that is never closed`;
  return cannot(`read ${path}, line ${line}`, problem, { code: "RESOURCE_EXHAUSTED" });
}
