/** Checks on hyperparameters. A wrong one would else show only as a loss of NaN, much later. */
import { invalid } from "../../ffi/error.ts";
import { show } from "../../meta/show.ts";

const RANGES = {
  "of at least 0": (value: number) => value >= 0,
  "above 0": (value: number) => value > 0,
  "from 0 to 1": (value: number) => value >= 0 && value <= 1,
  "from 0 to below 1": (value: number) => value >= 0 && value < 1,
  "between 0 and 1": (value: number) => value > 0 && value < 1,
  "that is finite": () => true,
};

export type Range = keyof typeof RANGES;

export function checkNumber(attempt: string, name: string, value: unknown, range: Range): number {
  if (typeof value === "number" && Number.isFinite(value) && RANGES[range](value)) return value;
  throw invalid(`Cannot ${attempt}: ${name} must be a number ${range}, not ${show(value)}`);
}
