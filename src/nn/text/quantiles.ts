/** Values in rising order, each standing for `weight` of the data. */
type Points = [value: number, weight: number][];

/**
 * Estimates quantiles of a stream in little memory. It keeps summaries of like weight, and merges them in pairs,
 * so the error grows only with the logarithm of the number of batches.
 */
export class Quantiles {
  /** How many numbers it has seen. */
  count = 0;
  readonly #levels: (Points | undefined)[] = [];
  readonly #capacity: number;

  /** `epsilon` is the error to allow in a quantile's rank, as a fraction of the data. */
  constructor(epsilon: number) {
    this.#capacity = Math.ceil(16 / epsilon);
  }

  add(values: Float64Array): void {
    const sorted = values.filter((value) => !Number.isNaN(value)).sort();
    this.count += sorted.length;
    const size = Math.min(sorted.length, this.#capacity);
    const weight = sorted.length / size;
    let points: Points = Array.from({ length: size }, (_, i) => [
      sorted[Math.floor((i + 0.5) * weight)]!,
      weight,
    ]);
    let level = 0;
    for (; this.#levels[level]; level++) {
      points = this.#thinned(merged([points, this.#levels[level]]));
      this.#levels[level] = undefined;
    }
    this.#levels[level] = points;
  }

  /** The values that these rising fractions of the data are at or below, interpolated between neighbours. */
  at(fractions: readonly number[]): number[] {
    return quantilesOf(merged(this.#levels), fractions);
  }

  #thinned(points: Points): Points {
    if (points.length <= this.#capacity) return points;
    const weight = points.reduce((sum, point) => sum + point[1], 0) / this.#capacity;
    const ranks = Array.from({ length: this.#capacity }, (_, i) => (i + 0.5) * weight);
    return ranked(points, ranks, (at) => [points[at]![0], weight]);
  }
}

/** As `Quantiles.at`, for one summary. */
export function quantilesOf(points: Points, fractions: readonly number[]): number[] {
  const total = points.reduce((sum, [, weight]) => sum + weight, 0);
  return ranked(
    points,
    fractions.map((fraction) => fraction * total),
    (at, share) => {
      const [low, high] = [points[Math.max(at - 1, 0)]![0], points[at]![0]];
      return Number.isFinite(high - low) ? low + (high - low) * share : high;
    },
  );
}

function merged(summaries: (Points | undefined)[]): Points {
  return summaries.flatMap((points) => points ?? []).sort((a, b) => a[0] - b[0]);
}

/** Finds the point that holds each of the rising `ranks`, and how far into its weight the rank lies. */
function ranked<T>(points: Points, ranks: number[], found: (at: number, share: number) => T): T[] {
  let [at, below] = [0, 0];
  return ranks.map((rank) => {
    while (at < points.length - 1 && below + points[at]![1] < rank) below += points[at++]![1];
    return found(at, Math.min((rank - below) / points[at]![1], 1));
  });
}
