/** The columns of a CSV file, as `Dataset.fromCsv` reads them. */
import { inferSchema } from "../../data/csv/columns.ts";
import { openTables } from "../../data/csv/table.ts";
import { section } from "../describe_op.ts";
import type { Inspector } from "./inspector.ts";

export const inspect: Inspector = (path) => {
  const columns = inferSchema([path], {}).columns.map(({ name, dtype }) => ({ name, dtype }));
  let rows = 0;
  for (const table of openTables([path], {})) for (const _ of table.rows) rows++;
  const title = `CSV file of ${rows} ${rows === 1 ? "row" : "rows"}, with the columns`;
  return {
    json: () => ({ kind: "csv", rows, columns }),
    text: () => [
      section(
        title,
        columns.map(({ name, dtype }) => [name, dtype]),
      ),
    ],
  };
};
