/** Reads files as blocks of rows, column by column, so that one tensor carries many values. */
import { type Column, cellReader } from "./cells.ts";
import { locate } from "./names.ts";
import type { CsvOptions, CsvValue } from "./options.ts";
import { openTables } from "./table.ts";

/** A block ends at this many rows or characters. */
const BLOCK = { rows: 4096, characters: 2 ** 20 };

/** The values of `columns`, one array for each. The rows before a fault come before its error. */
export function* readBlocks(
  paths: readonly string[],
  columns: readonly Column[],
  options: CsvOptions,
): Generator<CsvValue[][]> {
  let rows: CsvValue[][] = [];
  let characters = 0;
  function* flush(): Generator<CsvValue[][]> {
    const full = rows;
    [rows, characters] = [[], 0];
    if (full.length > 0) yield columns.map((_, at) => full.map((row) => row[at] as CsvValue));
  }
  try {
    for (const table of openTables(paths, options)) {
      const indices = locate(
        table,
        columns.map(({ name }) => name),
      );
      const readers = columns.map((column, at) =>
        cellReader(column, { table, index: indices[at] as number }, options),
      );
      for (const row of table.rows) {
        rows.push(readers.map((read) => read(row)));
        for (const cell of row.cells) characters += cell.length + 1;
        if (rows.length === BLOCK.rows || characters > BLOCK.characters) yield* flush();
      }
    }
  } catch (error) {
    yield* flush();
    throw error;
  }
  yield* flush();
}
