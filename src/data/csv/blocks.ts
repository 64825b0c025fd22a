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
  const empty = () => columns.map((): CsvValue[] => []);
  let [block, rows, characters] = [empty(), 0, 0];
  try {
    for (const table of openTables(paths, options)) {
      const indices = locate(
        table,
        columns.map(({ name }) => name),
      );
      const readers = columns.map((column, at) =>
        cellReader(column, { table, index: indices[at]! }, options),
      );
      for (const row of table.rows) {
        for (let at = 0; at < readers.length; at++) block[at]!.push(readers[at]!(row));
        characters += row.length;
        if (++rows < BLOCK.rows && characters < BLOCK.characters) continue;
        yield block;
        [block, rows, characters] = [empty(), 0, 0];
      }
    }
  } catch (error) {
    if (rows > 0) yield block.map((values) => values.slice(0, rows));
    throw error;
  }
  if (rows > 0) yield block;
}
