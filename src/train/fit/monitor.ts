import { cannot } from "../../../ffi/error.ts";
import { show } from "../../../meta/show.ts";
import { checkChoice } from "../../base/options.ts";
import { accuracy } from "../../nn/losses/accuracy.ts";
import { type Direction, Metric } from "../../nn/metrics/metric.ts";
import type { Settings } from "../optimizers/settings.ts";
import type { Entry } from "./measures.ts";
import type { Scorer } from "./scorer.ts";
import type { Epoch } from "./types.ts";

/** Which score is watched, and what counts as better. */
export interface MonitorOptions {
  /** `"loss"` or a metric's name, with `val_` before it for validation. By default `"val_loss"`, or else `"loss"`. */
  monitor?: string;
  /** Whether lower or higher is better. By default, what the metric says. */
  mode?: "auto" | "min" | "max";
  /** A smaller change is no improvement. */
  minDelta?: number;
}

export const MONITOR_OPTIONS = ["monitor", "mode", "minDelta"] as const;

/** The scores that an epoch has. */
export interface Watchable {
  readonly scorer: Scorer;
  readonly isValidated: boolean;
}

/** Watches one score of each epoch. */
export class Monitor {
  readonly name: string;
  readonly #attempt: string;
  readonly #score: string;
  /** 1 where higher is better, and else -1. */
  readonly #sign: number;
  readonly #minDelta: number;

  constructor(settings: Settings<MonitorOptions>, { scorer, isValidated }: Watchable, minDelta: number) {
    const { attempt, given } = settings;
    const directions = new Map<string, Direction | undefined>([["loss", "min"]]);
    for (const { name } of scorer.losses) directions.set(name, "min");
    for (const entry of scorer.metrics) directions.set(entry.name, directionOf(entry));
    const scores = [...directions.keys()];
    const names = [...scores, ...(isValidated ? scores.map((score) => `val_${score}`) : [])];
    const { monitor = isValidated ? "val_loss" : "loss", mode = "auto" } = given;
    if (!names.includes(monitor) && scores.some((score) => monitor === `val_${score}`))
      throw cannot(
        attempt,
        `nothing is validated, so there is no ${show(monitor)}. Give validation or validationSplit`,
      );
    this.name = checkChoice(attempt, "monitor", monitor, names);
    this.#score = scores[names.indexOf(monitor) % scores.length]!;
    checkChoice(attempt, "mode", mode, ["auto", "min", "max"]);
    const direction = mode === "auto" ? directions.get(this.#score) : mode;
    if (!direction)
      throw cannot(
        attempt,
        `whether ${show(monitor)} should rise or fall is not known. Give mode: "max" or "min"`,
      );
    this.#attempt = attempt;
    this.#sign = direction === "max" ? 1 : -1;
    this.#minDelta = settings.number("minDelta", "of at least 0", minDelta);
  }

  /** What any score improves on. */
  get worst(): number {
    return -this.#sign * Infinity;
  }

  read(epoch: Epoch<string>): number {
    const value: unknown = (this.name === this.#score ? epoch : epoch.validation!)[this.#score];
    if (typeof value === "number") return value;
    throw cannot(this.#attempt, `${show(this.name)} has several values. Monitor a metric that averages them`);
  }

  improves(value: number, on: number): boolean {
    return this.#sign * value - this.#minDelta > this.#sign * on;
  }
}

function directionOf({ name, measure }: Entry): Direction | undefined {
  const stated = measure instanceof Metric ? measure.direction : "with" in measure ? "min" : undefined;
  return stated ?? (measure === accuracy || /acc(uracy)?$|auc$/i.test(name) ? "max" : undefined);
}
