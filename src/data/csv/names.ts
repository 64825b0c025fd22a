/** Finds columns by name. */
import { show } from "../../../meta/show.ts";
import { didYouMean } from "../../../meta/suggest.ts";
import type { Table } from "./table.ts";
import { fault } from "./text.ts";

/** A name without its case, and with spaces, hyphens and underscores all alike. */
export function fold(name: string): string {
  return name
    .normalize("NFKC")
    .trim()
    .toLowerCase()
    .replace(/[\s_-]+/g, "_");
}

/** Where each of `wanted` stands in the table's rows. An exact match comes before a loose one. */
export function locate({ path, headerLine, names }: Table, wanted: readonly string[]): number[] {
  const present = names.flatMap((name, index) => (name === undefined ? [] : [{ name, index }]));
  const byFold = Map.groupBy(present, ({ name }) => fold(name));
  return wanted.map((name) => {
    const loose = byFold.get(fold(name)) ?? [];
    const exact = loose.filter((column) => column.name === name);
    const [first, second] = exact.length > 0 ? exact : loose;
    if (!first) {
      const known = present.map((column) => column.name);
      const list = known.slice(0, 20).map(show).join(", ") + (known.length > 20 ? ", ..." : "");
      throw fault(
        path,
        headerLine,
        `there is no column ${show(name)}.${didYouMean(name, known)} The columns are ${list}`,
      );
    }
    if (second) {
      const problem = `columns ${first.index + 1} and ${second.index + 1} are both named ${show(name)}`;
      throw fault(
        path,
        headerLine,
        `${problem}. Rename them with { names }, or leave them out with { columns }`,
      );
    }
    return first.index;
  });
}
