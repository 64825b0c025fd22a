/** Checks on hyperparameters. A wrong one would else show only as a loss of NaN, much later. */
import { invalid } from "../../../ffi/error.ts";
import { show } from "../../../meta/show.ts";
import { checkChoice, checkOptions } from "../../base/options.ts";

const RANGES = {
  "of at least 0": (value: number) => value >= 0,
  "above 0": (value: number) => value > 0,
  "from 0 to 1": (value: number) => value >= 0 && value <= 1,
  "from 0 to below 1": (value: number) => value >= 0 && value < 1,
};

type Range = keyof typeof RANGES;

export function checkNumber(attempt: string, name: string, value: unknown, range: Range): number {
  if (typeof value === "number" && Number.isFinite(value) && RANGES[range](value)) return value;
  throw invalid(`Cannot ${attempt}: ${name} must be a number ${range}, not ${show(value)}`);
}

/** Reads an options object, and refuses what is unknown or out of range. */
export class Settings<Options extends object> {
  readonly attempt: string;
  readonly given: Options;

  constructor(attempt: string, given: Options, known: readonly (keyof Options & string)[]) {
    checkOptions(attempt, given, known);
    this.attempt = attempt;
    this.given = given;
  }

  /** With no `fallback`, the option is required. */
  number(name: keyof Options & string, range: Range, fallback?: number): number {
    return checkNumber(this.attempt, name, this.given[name] ?? fallback, range);
  }

  flag(name: keyof Options & string): boolean {
    return checkChoice(this.attempt, name, this.given[name] ?? false, [true, false]);
  }
}
