/** Numbers as locales write them. */
import type { Row } from "./rows.ts";

/** A decimal mark. */
export type Mark = "." | ",";

const PLAIN = {
  ".": /^[+-]?(?:(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?|inf(?:inity)?|nan)$/i,
  ",": /^[+-]?(?:(?:\d+(?:,\d+)?|,\d+)(?:e[+-]?\d+)?|inf(?:inity)?|nan)$/i,
};
/** Groups of three, or India's groups of two and a last of three. */
const GROUPED = {
  ".": /^[+-]?[1-9](?:\d{0,2}([,'’\s])\d{3}(?:\1\d{3})*|\d?(?:,\d\d)+,\d{3})(?:\.\d+)?$/,
  ",": /^[+-]?[1-9]\d{0,2}([.'’\s])\d{3}(?:\1\d{3})*(?:,\d+)?$/,
};

/** The number that `cell` spells with this decimal mark, with a point and no separators. */
export function spelledWith(cell: string, mark: Mark): string | undefined {
  return bare(cell, mark) ?? dressed(cell, mark);
}

/** Whether a number has a currency or percent sign, or is negative as accountants write it. */
export function isFormatted(cell: string): boolean {
  return /[\p{Sc}%(]|-$/u.test(cell);
}

function dressed(cell: string, mark: Mark): string | undefined {
  if (cell.length > 100 || !/[\p{Sc}%(−０-９]|-$/u.test(cell)) return undefined;
  const text = cell
    .replace(/[＋-９]/g, (wide) => wide.normalize("NFKC"))
    .replace("−", "-")
    .replace(/\s*\p{Sc}\s*/u, "")
    .replace(/^\((.+)\)$|^(.+)-$/, "-$1$2");
  if (!text.endsWith("%")) return bare(text, mark);
  const percent = bare(text.slice(0, -1).trimEnd(), mark);
  return percent && `${percent}e-2`;
}

function bare(text: string, mark: Mark): string | undefined {
  if (PLAIN[mark].test(text)) return mark === "." ? text : text.replace(",", ".");
  if (!GROUPED[mark].test(text)) return undefined;
  return mark === "." ? text.replace(/[^\d.-]/g, "") : text.replace(/[^\d,-]/g, "").replace(",", ".");
}

/** The number that `cell` spells with either mark, the point first. */
export function spelled(cell: string): string | undefined {
  return spelledWith(cell, ".") ?? spelledWith(cell, ",");
}

export function isNumber(cell: string): boolean {
  return spelled(cell.trim()) !== undefined;
}

const [MINUS, POINT, ZERO] = [0x2d, 0x2e, 0x30];

/**
 * The value of a cell as programs write it, such as "-12.5", or else NaN. Most cells are, and this takes a
 * tenth of the time of the patterns above. With up to 15 digits the one division rounds correctly.
 */
export function plainNumber(cell: string): number {
  const start = cell.charCodeAt(0) === MINUS ? 1 : 0;
  const isPadded = cell.charCodeAt(start) === ZERO && cell.charCodeAt(start + 1) >= ZERO;
  if (cell.length === start || isPadded) return Number.NaN;
  let digits = 0;
  let scale = 0;
  for (let at = start; at < cell.length; at++) {
    const code = cell.charCodeAt(at);
    if (code >= ZERO && code <= ZERO + 9) {
      digits = 10 * digits + (code - ZERO);
      scale *= 10;
    } else if (code === POINT && scale === 0 && at > start) scale = 1;
    else return Number.NaN;
  }
  if (cell.length - start > 15) return Number(cell);
  return (start ? -digits : digits) / (scale || 1);
}

/**
 * The decimal mark of each column: the one that its own numbers show, or else the one that all the other
 * columns show.
 */
export function detectMarks(rows: readonly Row[], width: number): (Mark | undefined)[] {
  const own = Array.from({ length: width }, (_, index) =>
    markOf(rows.map(({ cells }) => cells[index]?.trim() ?? "")),
  );
  const shown = new Set(own.filter((mark) => mark !== undefined));
  const shared = shown.size === 1 ? [...shown][0] : undefined;
  return own.map((mark) => mark ?? shared);
}

function markOf(cells: readonly string[]): Mark | undefined {
  let [points, commas, numbers, words] = [0, 0, 0, 0];
  for (const cell of cells) {
    const [point, comma] = [spelledWith(cell, "."), spelledWith(cell, ",")];
    if (point || comma) numbers++;
    else if (cell) words++;
    if (point && !comma) points++;
    if (comma && !point) commas++;
  }
  if (words > numbers || points + commas === 0) return undefined;
  return commas > points ? "," : ".";
}
