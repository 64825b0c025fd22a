import process from "node:process";
import { escapeLine } from "../../base/escape.ts";
import type { Totals } from "./totals.ts";
import type { Epoch } from "./types.ts";

const BAR_WIDTH = 20;
const REDRAW_MS = 100;
/** Off a terminal, a long epoch shows that it is alive this often. */
const PLAIN_LINE_MS = 30_000;
const CLEAR_LINE = "\r\x1b[K";

/** One line for each epoch. On a terminal, a bar stands in its place until it ends. */
export class Progress implements Disposable {
  readonly #epochs: number;
  readonly #isTerminal = Boolean(process.stdout.isTTY) && process.env.TERM !== "dumb";
  #shownAt = this.#isTerminal ? -Infinity : performance.now();
  #hasBar = false;

  constructor(epochs: number) {
    this.#epochs = epochs;
  }

  step(epoch: number, totals: Pick<Totals, "batches" | "scores">, steps: number | null): void {
    const now = performance.now();
    if (now - this.#shownAt < (this.#isTerminal ? REDRAW_MS : PLAIN_LINE_MS)) return;
    this.#shownAt = now;
    const count = steps === null ? `step ${totals.batches}` : `step ${totals.batches}/${steps}`;
    const bar = this.#isTerminal && steps !== null ? [drawBar(totals.batches / steps)] : [];
    const line = [this.#title(epoch), ...bar, count, formatScores(totals.scores)].join("  ");
    if (this.#isTerminal) this.#draw(line);
    else this.say(line);
  }

  #draw(line: string): void {
    // A line that wrapped could not be cleared.
    process.stdout.write(CLEAR_LINE + line.slice(0, (process.stdout.columns || 80) - 1));
    this.#hasBar = true;
  }

  epoch({ epoch, seconds, validation, ...scores }: Epoch): void {
    const checked = validation ? [`validation: ${formatScores(validation)}`] : [];
    this.say([this.#title(epoch), `${seconds.toFixed(1)} s`, formatScores(scores), ...checked].join("  "));
    if (!this.#isTerminal) this.#shownAt = performance.now();
  }

  say(line: string): void {
    this.#clear();
    console.log("%s", line);
  }

  #title(epoch: number): string {
    return `Epoch ${epoch}/${this.#epochs}`;
  }

  #clear(): void {
    if (this.#hasBar) process.stdout.write(CLEAR_LINE);
    this.#hasBar = false;
  }

  [Symbol.dispose](): void {
    this.#clear();
  }
}

function drawBar(fraction: number): string {
  return `[${"=".repeat(Math.round(Math.min(fraction, 1) * BAR_WIDTH)).padEnd(BAR_WIDTH)}]`;
}

function formatScores(scores: object): string {
  return (Object.entries(scores) as [string, number | number[]][])
    .map(
      ([name, value]) =>
        `${escapeLine(name)} ${[value]
          .flat()
          .map((each) => each.toPrecision(4))
          .join(" ")}`,
    )
    .join("  ");
}
