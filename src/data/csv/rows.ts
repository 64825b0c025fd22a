/** Splits text into rows of cells. */
import { TensorFlowError } from "../../../ffi/error.ts";
import { papaparse } from "../../../meta/lazy_packages.ts";
import { fault } from "./fault.ts";
import { countLines } from "./text.ts";

/** The most characters in a row, and so in a field. It stops an unclosed quote from swallowing a file. */
export const ROW_LIMIT = 2 ** 24;

/** A row that is not blank, and the line on which it starts. */
export interface Row {
  readonly line: number;
  readonly cells: readonly string[];
}

/** Whether a cell is absent, empty or only spaces. */
export function isBlank(cell: string | undefined): boolean {
  return cell === undefined || cell.trim() === "";
}

/** The rows of the text, without those that are blank or have only blank cells. */
export function* parseRows(
  chunks: Iterable<string>,
  { path, delimiter }: { path: string; delimiter: string },
): Generator<Row> {
  const parser = new (papaparse().Parser)({ delimiter, newline: "\n" });
  let line = 1;
  let pending = "";

  function* parse(moreToCome: boolean): Generator<Row> {
    const quoted = pending.includes('"');
    const { data, errors, meta } = parser.parse(pending, 0, moreToCome);
    pending = pending.slice(meta.cursor);
    for (const [index, cells] of data.entries()) {
      if (errors[0]?.row === index) throw fault(path, line, quoteProblem(errors[0].code));
      if (cells.reduce((length, cell) => length + cell.length, 0) > ROW_LIMIT) throw tooLong(path, line);
      if (!cells.every(isBlank)) yield { line, cells };
      line += 1 + (quoted ? countLines(cells.join("")) : 0);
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
  pending += "\n";
  yield* parse(false);
}

function quoteProblem(code: string): string {
  const found =
    code === "MissingQuotes" ? "a quote is never closed" : "a quoted field goes on after its closing quote";
  return `${found}. Write a quote inside a quoted field as "", or check { delimiter }`;
}

function tooLong(path: string, line: number): TensorFlowError {
  const problem = `the row is over the limit of ${ROW_LIMIT} characters. Look for a quote that is never closed`;
  return new TensorFlowError("RESOURCE_EXHAUSTED", fault(path, line, problem).message);
}
