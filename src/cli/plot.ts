/** Plots that fit on one line. */
const BARS = "▁▂▃▄▅▆▇█";

/** A bar for each value, from the least to the greatest. One that is not finite is a "!". */
export function sparkline(values: readonly number[]): string {
  const finite = values.filter(Number.isFinite);
  const [min, max] = [Math.min(...finite), Math.max(...finite)];
  const level = (value: number) => (max > min ? (value / 2 - min / 2) / (max / 2 - min / 2) : 0.5);
  return values.map((value) => (Number.isFinite(value) ? BARS[Math.round(level(value) * 7)] : "!")).join("");
}

/** Keeps a series of any length as at most `width` means of its consecutive values. */
export class Downsampler {
  readonly #width: number;
  #bins: { sum: number; count: number }[] = [];
  #binSize = 1;

  /** `width` must be even. */
  constructor(width: number) {
    this.#width = width;
  }

  add(value: number): void {
    if (this.#bins.length === this.#width && this.#bins.at(-1)!.count === this.#binSize) this.#halve();
    if ((this.#bins.at(-1)?.count ?? this.#binSize) === this.#binSize) this.#bins.push({ sum: 0, count: 0 });
    const bin = this.#bins.at(-1)!;
    bin.sum += value;
    bin.count++;
  }

  means(): number[] {
    return this.#bins.map(({ sum, count }) => sum / count);
  }

  #halve(): void {
    const bins = this.#bins;
    this.#binSize *= 2;
    this.#bins = Array.from({ length: bins.length / 2 }, (_, i) => ({
      sum: bins[2 * i]!.sum + bins[2 * i + 1]!.sum,
      count: this.#binSize,
    }));
  }
}
