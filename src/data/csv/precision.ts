/** Notices where float32 would make one value of two that a column tells apart. */
import { plainNumber } from "./numbers.ts";

/** From here on float32 has no room even for whole numbers. */
export const FLOAT32_EXACT: number = 2 ** 24;
/** Each number is compared with up to this many before it. */
const MEMORY = 2 ** 14;
/** A longer number is the result of a sum, as 0.30000000000000004 is, and its last digits mean nothing. */
const MEANT_DIGITS = 15;

export class Merges {
  /** The last two numbers of the size of ids and times that were merged. */
  large: readonly [string, string] | undefined;
  readonly #seen = new Map<number, string>();
  #distinct = 0;
  #merged = 0;
  #overflows = false;

  /** Among thousands of measurements a few always meet in their last digit, and that loses nothing. */
  get matter(): boolean {
    return this.#overflows || this.large !== undefined || this.#merged > this.#distinct / 100;
  }

  /** Takes a number with a decimal point and no separators. */
  add(text: string): void {
    const value = plainNumber(text) || Number(text);
    const rounded = Math.fround(value);
    this.#overflows ||= Number.isFinite(value) && !Number.isFinite(rounded);
    if (!Number.isFinite(rounded)) return;
    const other = this.#seen.get(rounded);
    if (other === text || (other !== undefined && !differ(other, text))) return;
    if (this.#seen.size === MEMORY) this.#seen.clear();
    this.#seen.set(rounded, text);
    this.#distinct++;
    if (other === undefined) return;
    if (Math.abs(value) >= FLOAT32_EXACT && Math.abs(value) < 2 ** 64) this.large = [other, text];
    else if (isShort(value) && isShort(Number(other))) this.#merged++;
  }
}

function differ(a: string, b: string): boolean {
  return /^\d+ \d+$/.test(`${a} ${b}`) ? a !== b : Number(a) !== Number(b);
}

function isShort(value: number): boolean {
  return Number(value.toPrecision(MEANT_DIGITS)) === value;
}
