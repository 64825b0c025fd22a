/** Chooses the columns to read, and infers their dtypes. */
import { invalid } from "../../../ffi/error.ts";
import { show } from "../../../meta/show.ts";
import { type CellKind, type Column, convert, isMissing, kindOf, numberOf, textOf } from "./cells.ts";
import { locate } from "./names.ts";
import { askedColumns, type CsvColumn, type CsvDType, type CsvOptions } from "./options.ts";
import { Merges } from "./precision.ts";
import { openTables, type Table } from "./table.ts";
import { fault } from "./text.ts";

const INFER_ROWS = 10_000;

/** The columns to read, and which of them is the label. */
export interface Schema {
  readonly columns: readonly Column[];
  readonly label: number | undefined;
}

/** A column, and what its cells have looked like so far. */
interface Survey extends CsvColumn {
  readonly name: string;
  readonly merges: Merges;
  readonly counts: Record<CellKind, number>;
  readonly first: Partial<Record<CellKind, { path: string; line: number; text: string }>>;
}

/** Reads the start of the files to settle the columns. */
export function inferSchema(paths: readonly string[], options: CsvOptions): Schema {
  let surveys: Survey[] | undefined;
  let label: number | undefined;
  let left = options.inferRows ?? INFER_ROWS;
  for (const table of openTables(paths, options)) {
    if (!surveys) ({ surveys, label } = choose(table, options));
    const indices = locate(
      table,
      surveys.map(({ name }) => name),
    );
    if (surveys.every(({ dtype }) => dtype)) break;
    for (const { cells, line } of table.rows) {
      for (const [at, survey] of surveys.entries()) {
        const index = indices[at] as number;
        const text = textOf(cells[index], options);
        if (survey.dtype || isMissing(text, options)) continue;
        const number = numberOf(text, { table, index });
        const kind = kindOf(text, number);
        if (number) survey.merges.add(number);
        survey.counts[kind]++;
        survey.first[kind] ??= { path: table.path, line, text };
      }
      if (--left === 0) break;
    }
    if (left === 0) break;
  }
  return { columns: (surveys ?? []).map(settle), label };
}

function choose(table: Table, options: CsvOptions): { surveys: Survey[]; label: number | undefined } {
  const all = table.names.filter((name) => name !== undefined);
  const asked = askedColumns(options.columns ?? all);
  let label: number | undefined;
  if (options.label !== undefined) {
    const [index] = locate(table, [options.label]);
    label = locate(
      table,
      asked.map(([name]) => name),
    ).indexOf(index as number);
    if (label < 0) label = asked.push([options.label, {}]) - 1;
    if (asked.length === 1)
      throw invalid(
        `Cannot read ${table.path}: the label ${show(options.label)} is the only column, which leaves no features`,
      );
  }
  const surveys = asked.map(([name, how]) => ({
    ...how,
    name,
    merges: new Merges(),
    first: {},
    counts: { int: 0, whole: 0, large: 0, formatted: 0, float: 0, bool: 0, code: 0, text: 0 },
  }));
  return { surveys, label };
}

function settle(survey: Survey): Column {
  const { name, default: given } = survey;
  const dtype = survey.dtype ?? inferDType(survey);
  const fallback = given === undefined ? undefined : convert(String(given), dtype);
  if (
    given !== undefined &&
    (fallback === undefined || (typeof given === "string") !== (dtype === "string"))
  ) {
    throw invalid(
      `Cannot read the CSV column ${show(name)}: it is ${dtype}, which its default ${show(given)} does not fit. Change the default or the dtype`,
    );
  }
  return { name, dtype, inferred: survey.dtype === undefined, default: fallback };
}

function inferDType({ name, counts, first, merges, default: given }: Survey): CsvDType {
  const { int, whole, large, formatted, bool, code, text } = counts;
  // pandas writes a column of ids with a point once one is missing, and float32 would merge them.
  const float = counts.float + (large > 0 ? 0 : whole);
  const numbers = int + whole + large + formatted + counts.float;
  if (code > 0 || typeof given === "string") return "string";
  // A few words among many numbers are more likely slips than a column of text.
  if (first.text && numbers >= 2 && (text === 1 || numbers >= 19 * text)) {
    const advice = `List it in { missing }, pass { columns: { ${show(name)}: "string" } }, or { footer } for notes below the table`;
    throw fault(
      first.text.path,
      first.text.line,
      `column ${show(name)} has ${show(first.text.text)} among numbers. ${advice}`,
    );
  }
  if (text > 0 || (bool > 0 && numbers > 0)) return "string";
  if (first.formatted) {
    const advice = `Pass { columns: { ${show(name)}: "float32" } } for its value, or "string" for its text`;
    throw fault(
      first.formatted.path,
      first.formatted.line,
      `column ${show(name)} has the formatted number ${show(first.formatted.text)}. ${advice}`,
    );
  }
  if (bool > 0) return "bool";
  if (float > 0 || (typeof given === "number" && (numbers === 0 || !Number.isInteger(given))))
    return floatDType(name, merges);
  if (numbers > 0 || typeof given === "bigint") return "int64";
  return typeof given === "boolean" ? "bool" : "string";
}

function floatDType(name: string, { matter, large }: Merges): CsvDType {
  if (!large || Number(large[0]) !== Number(large[1])) return matter ? "float64" : "float32";
  const advice = `Pass { columns: { ${show(name)}: "string" } }, or "int64" with NaN in { missing } and a default`;
  throw invalid(
    `Cannot read the CSV column ${show(name)}: no float tells ${large.join(" from ")}. ${advice}`,
  );
}
