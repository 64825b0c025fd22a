/** Reads one cell as a value. */
import { show } from "../../../meta/show.ts";
import { isFormatted, plainNumber, spelled, spelledWith } from "./numbers.ts";
import type { CsvDType, CsvOptions, CsvValue } from "./options.ts";
import { FLOAT32_EXACT, Merges } from "./precision.ts";
import type { Row } from "./rows.ts";
import type { Table } from "./table.ts";
import { fault } from "./text.ts";

const MISSING = /^(?:#?n\/a|<?na>?|null|none|[-–—?])$/i;
const BOOLEAN = /^(?:(true|wahr|vrai|verdadero)|false|falsch|faux|falso)$/i;
const INTEGER = /^([+-]?\d{1,40})(?:\.0*)?$/;

/** A column whose dtype is settled. */
export interface Column {
  readonly name: string;
  readonly dtype: CsvDType;
  readonly inferred: boolean;
  readonly default: CsvValue | undefined;
}

/** A column's place in one file. */
export interface Place {
  readonly table: Table;
  readonly index: number;
}

/**
 * What a cell looks like. A code is digits that a number would not keep: "007", or too many for int64.
 * A whole number has a point, as in "7.0", and is large if float32 would round it.
 */
export type CellKind = "int" | "whole" | "large" | "formatted" | "float" | "bool" | "code" | "text";

/** A cell without the spaces round it, or the quotes that a space after the delimiter hid from the parser. */
export function textOf(cell: string | undefined, { quotes }: CsvOptions): string {
  const text = cell?.trim() ?? "";
  return cell?.[0] === " " && quotes !== false && /^"[^"]*"$/.test(text) ? text.slice(1, -1) : text;
}

/** Whether trimmed text marks a missing value in a column that is not text. */
export function isMissing(text: string, { missing }: CsvOptions): boolean {
  return text === "" || (missing ? missing.includes(text) : MISSING.test(text));
}

/** The number that trimmed text spells, if any, with its column's decimal mark for choice. */
export function numberOf(text: string, { table, index }: Place): string | undefined {
  const mark = table.marks[index] ?? ".";
  return mark === "." && !Number.isNaN(plainNumber(text)) ? text : (spelledWith(text, mark) ?? spelled(text));
}

/** What the trimmed text of a cell looks like, given the number that it spells. */
export function kindOf(text: string, number: string | undefined): CellKind {
  const plain = number === text ? plainNumber(text) : Number.NaN;
  if (Math.abs(plain) < FLOAT32_EXACT && !text.includes(".")) return "int";
  if (plain % 1) return "float";
  if (number === undefined) return BOOLEAN.test(text) ? "bool" : "text";
  if (isPadded(number)) return "code";
  if (isFormatted(text)) return "formatted";
  const fits = convert(number, "int64") !== undefined;
  if (/^[+-]?\d+$/.test(number)) return fits ? "int" : "code";
  if (!fits) return "float";
  return Math.abs(Number(number)) > FLOAT32_EXACT ? "large" : "whole";
}

/** The function that reads a column's value from each row of one file. */
export function cellReader(column: Column, place: Place, options: CsvOptions): (row: Row) => CsvValue {
  const { name, dtype, inferred } = column;
  const refuse = (row: Row, problem: string): never => {
    throw fault(table.path, row.line, `column ${show(name)} ${problem}`);
  };
  const { table, index } = place;
  if (dtype === "string") {
    return ({ cells }) => {
      const text = options.trim === false ? (cells[index] ?? "") : textOf(cells[index], options);
      return text === "" || options.missing?.includes(text) ? (column.default ?? "") : text;
    };
  }
  const merges = inferred && dtype === "float32" ? new Merges() : undefined;
  const readAnyForm = (row: Row): CsvValue => {
    const text = textOf(row.cells[index], options);
    if (isMissing(text, options)) {
      const advice = `Give it one with { columns: { ${show(name)}: { default: ... } } }`;
      return column.default ?? refuse(row, `has a missing value, ${show(text)}, and no default. ${advice}`);
    }
    const plain = dtype === "bool" ? text : numberIn(text, place, (problem) => refuse(row, problem));
    const value =
      plain === undefined || (inferred && (isPadded(plain) || isFormatted(text)))
        ? undefined
        : convert(plain, dtype);
    if (merges && Math.abs(value as number) >= FLOAT32_EXACT) merges.add(plain!);
    if (merges?.large) {
      const advice = `Pass { columns: { ${show(name)}: "float64" } }, or "float32" to round them`;
      refuse(
        row,
        `has ${merges.large.join(" and ")}, which are one value in the inferred float32. ${advice}`,
      );
    }
    if (value !== undefined) return value;
    const advice = inferred
      ? `as inferred. Set its dtype with { columns }, infer from every row with { inferRows: Infinity }`
      : "as asked. Change its dtype in { columns }";
    return refuse(
      row,
      `has ${show(text)}, which does not fit ${dtype}, ${advice}, or list the value in { missing }`,
    );
  };
  if (dtype === "bool") return readAnyForm;
  const isFloat = dtype === "float32" || dtype === "float64";
  const takesPoint = isFloat && (table.marks[index] ?? (table.delimiter === ";" ? "," : ".")) === ".";
  const limit = { float32: FLOAT32_EXACT, float64: Infinity, int32: 2 ** 31, int64: 2 ** 53 }[dtype];
  return (row) => {
    const cell = row.cells[index] ?? "";
    const value = plainNumber(cell);
    const isPlain = Math.abs(value) < limit && (takesPoint || !cell.includes("."));
    if (!isPlain || options.missing?.includes(cell)) return readAnyForm(row);
    return dtype === "float32" ? Math.fround(value) : dtype === "int64" ? BigInt(value) : value;
  };
}

/** Text with a decimal point and no separators as a value of `dtype`, if it is one. */
export function convert(text: string, dtype: CsvDType): CsvValue | undefined {
  if (dtype === "string") return text;
  if (dtype === "bool") {
    const match = BOOLEAN.exec(text);
    if (match) return match[1] !== undefined;
    return /^(?:1|yes|0|no)$/i.test(text) ? /^[1y]/i.test(text) : undefined;
  }
  if (dtype === "int32" || dtype === "int64") {
    const digits = INTEGER.exec(text)?.[1];
    if (digits === undefined) return undefined;
    const value = BigInt(digits);
    if (BigInt.asIntN(dtype === "int32" ? 32 : 64, value) !== value) return undefined;
    return dtype === "int32" ? Number(value) : value;
  }
  const value = dtype === "float32" ? Math.fround(Number(text)) : Number(text);
  if (Number.isFinite(value)) return value;
  if (/^[+-]?inf(?:inity)?$/i.test(text)) return text[0] === "-" ? -Infinity : Infinity;
  return /^[+-]?nan$/i.test(text) ? Number.NaN : undefined;
}

function isPadded(number: string): boolean {
  return /^[+-]?0\d/.test(number);
}

function numberIn(
  text: string,
  { table, index }: Place,
  refuse: (problem: string) => never,
): string | undefined {
  const mark = table.marks[index];
  const number = mark && spelledWith(text, mark);
  if (number) return number;
  const [point, comma] = [spelledWith(text, "."), spelledWith(text, ",")];
  if (point === comma) return point;
  if (mark)
    return refuse(
      `has ${show(text)}, but its decimal mark is ${show(mark)}. Correct the value, or set { decimal }`,
    );
  // Semicolons are the sign of a locale in which 1.234 may be a thousand and more.
  if (point && !text.includes(",") && table.delimiter !== ";") return point;
  if (point && comma) {
    return refuse(
      `has ${show(text)}, which is ${point} with { decimal: "." } and ${comma} with { decimal: "," }. Pass one of them`,
    );
  }
  if (point) return point;
  return refuse(
    `has ${show(text)}, but the first rows show no decimal comma. Pass { decimal: "," } if it is one`,
  );
}
