/** What a caller may say about a CSV file. */
import { invalid } from "../../../ffi/error.ts";
import { show } from "../../../meta/show.ts";
import { checkChoice, checkInteger, checkOptions } from "../../base/options.ts";
import type { Tensor } from "../../tensor/tensor.ts";

/** The dtypes that a column may have. */
export type CsvDType = "int32" | "int64" | "float32" | "float64" | "bool" | "string";

/** What one cell is read as. */
export type CsvValue = number | bigint | boolean | string;

/** How to read a column. Its dtype is inferred if not given, and `default` stands in for a missing value. */
export interface CsvColumn {
  dtype?: CsvDType;
  default?: CsvValue;
}

/** Options of `Dataset.fromCsv`. Most only settle what a file leaves ambiguous. */
export interface CsvOptions {
  /** The columns to read, matched ignoring case and spaces, and named as spelt here. Default: all. */
  columns?: readonly string[] | Readonly<Record<string, CsvDType | CsvColumn>>;
  /** Makes each element `[features, label]`, with this column as the label. */
  label?: string;
  /** The header's line number, `true` for the first row, or `false` for none. Default: detected. */
  header?: boolean | number;
  /** A name for each of the file's columns, in order, in place of the header's. */
  names?: readonly string[];
  /** The character between fields. Default: detected among `,`, `;`, tab and `|`. */
  delimiter?: string;
  /** The decimal mark. The other one may then separate thousands. Default: detected. */
  decimal?: "." | ",";
  /** A label that `TextDecoder` knows. Default: detected among UTF-8, UTF-16 and Windows-1252. */
  encoding?: string;
  /** What marks a missing value, besides an empty cell. Default: `NA`, `null` and the like, outside text. */
  missing?: readonly string[];
  /** `false` keeps the spaces round text. Default: cells are trimmed. */
  trim?: boolean;
  /** `true` reads quotes as RFC 4180 does, and `false` as plain text. Default: the first, unless one seems stray. */
  quotes?: boolean;
  /** `"keep"` reads a row of empty cells as missing values. Default: it is left out. */
  emptyRows?: "skip" | "keep";
  /** Fills short rows with missing values, or leaves out rows of the wrong length. Default: an error. */
  ragged?: "pad" | "skip";
  /** What to do with a last row labelled as a total, and any labelled as a subtotal. Default: an error. */
  totals?: "skip" | "keep";
  /** The number of rows to leave out at the end of each file, not counting blank ones. */
  footer?: number;
  /** The number of rows that dtypes are inferred from, or `Infinity` for all. Default: 10,000. */
  inferRows?: number;
}

/** A row's scalars, by column name. */
export type CsvRow<O> = O extends { columns: infer C extends object }
  ? Record<
      Exclude<C extends readonly string[] ? C[number] : keyof C, O extends { label: infer L } ? L : never>,
      Tensor
    >
  : Record<string, Tensor>;

/** The element that these options give. */
export type CsvElement<O> = O extends { label: string } ? [CsvRow<O>, Tensor] : CsvRow<O>;

const ATTEMPT = "read CSV";
const DTYPES: readonly CsvDType[] = ["int32", "int64", "float32", "float64", "bool", "string"];

type Check = (name: string, value: unknown) => unknown;

const CHECKS: Readonly<Record<keyof CsvOptions, Check>> = {
  columns: checkColumns,
  label: (name, value) => typeof value === "string" || refuse(name, "a column's name", value),
  header: (name, value) => typeof value === "boolean" || checkInteger(ATTEMPT, name, value, [1]),
  names: checkStrings,
  delimiter: (name, value) =>
    (typeof value === "string" && /^[^"\r\n\ufeff]$/.test(value)) ||
    refuse(name, "one character other than a quote or a line break", value),
  decimal: (name, value) => checkChoice(ATTEMPT, name, value, [".", ","]),
  encoding: checkEncoding,
  missing: checkStrings,
  trim: (name, value) => checkChoice(ATTEMPT, name, value, [true, false]),
  quotes: (name, value) => checkChoice(ATTEMPT, name, value, [true, false]),
  emptyRows: (name, value) => checkChoice(ATTEMPT, name, value, ["skip", "keep"]),
  ragged: (name, value) => checkChoice(ATTEMPT, name, value, ["pad", "skip"]),
  totals: (name, value) => checkChoice(ATTEMPT, name, value, ["skip", "keep"]),
  footer: (name, value) => checkInteger(ATTEMPT, name, value, [0, 1000]),
  inferRows: (name, value) => value === Infinity || checkInteger(ATTEMPT, name, value, [1]),
};

/** Refuses options that are unknown or of the wrong kind. */
export function checkCsvOptions(options: CsvOptions): void {
  checkOptions(ATTEMPT, options, Object.keys(CHECKS));
  for (const [name, value] of Object.entries(options)) {
    if (value !== undefined) CHECKS[name as keyof CsvOptions](name, value);
  }
}

/** The `columns` option, in one form. */
export function askedColumns(columns: CsvOptions["columns"] = []): [string, CsvColumn][] {
  if (Array.isArray(columns)) return columns.map((name) => [name, {}]);
  return Object.entries(columns).map(([name, how]) => [name, typeof how === "string" ? { dtype: how } : how]);
}

function checkColumns(name: string, value: unknown): void {
  if (typeof value !== "object" || value === null) refuse(name, "an array of names or an object", value);
  if (Array.isArray(value)) checkStrings(name, value);
  const asked = askedColumns(value as CsvOptions["columns"]);
  if (asked.length === 0) throw invalid(`Cannot ${ATTEMPT}: columns is empty. Leave it out to read them all`);
  for (const [column, how] of asked) {
    const attempt = `read the CSV column ${show(column)}`;
    checkOptions(attempt, how, ["dtype", "default"]);
    if (how.dtype !== undefined) checkChoice(attempt, "dtype", how.dtype, DTYPES);
    if (!["undefined", "number", "bigint", "boolean", "string"].includes(typeof how.default))
      refuse(`the default of ${show(column)}`, "a number, bigint, boolean or string", how.default);
  }
}

function checkStrings(name: string, value: unknown): void {
  if (!Array.isArray(value) || value.some((item) => typeof item !== "string"))
    refuse(name, "an array of strings", value);
}

function checkEncoding(name: string, value: unknown): void {
  try {
    new TextDecoder(value as "utf-8");
  } catch {
    refuse(name, 'a label such as "utf-8" or "windows-1252"', value);
  }
}

function refuse(name: string, wanted: string, value: unknown): never {
  throw invalid(`Cannot ${ATTEMPT}: ${name} must be ${wanted}, not ${show(value)}`);
}
