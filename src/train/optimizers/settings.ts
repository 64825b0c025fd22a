import { checkChoice, checkOptions } from "../../base/options.ts";
import { checkNumber, type Range } from "../../base/ranges.ts";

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
