/** A server's figures, in Prometheus's text format. Labels come from fixed sets, never from a request. */

const SECONDS = [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10];
const CALLS = [1, 2, 4, 8, 16, 32, 64, 128];

class Histogram {
  readonly #bounds: readonly number[];
  readonly #counts: number[];
  #sum = 0;

  constructor(bounds: readonly number[]) {
    this.#bounds = [...bounds, Infinity];
    this.#counts = this.#bounds.map(() => 0);
  }

  add(value: number): void {
    this.#sum += value;
    for (const [i, bound] of this.#bounds.entries()) if (value <= bound) this.#counts[i]!++;
  }

  samples(): string[] {
    const buckets = this.#bounds.map(
      (bound, i) => `_bucket{le="${bound === Infinity ? "+Inf" : bound}"} ${this.#counts[i]}`,
    );
    return [...buckets, `_sum ${this.#sum}`, `_count ${this.#counts.at(-1)}`];
  }
}

export class ServerMetrics {
  readonly batchSizes: Histogram = new Histogram(CALLS);
  readonly #seconds = new Histogram(SECONDS);
  readonly #requests = new Map<string, number>();

  count(api: string, status: number, seconds: number): void {
    const labels = `{api="${api}",code="${status}"}`;
    this.#requests.set(labels, (this.#requests.get(labels) ?? 0) + 1);
    this.#seconds.add(seconds);
  }

  text({ active, version }: { active: number; version: bigint }): string {
    const families: [name: string, type: string, help: string, samples: string[]][] = [
      [
        "requests_total",
        "counter",
        "Calls of the model that have been answered.",
        [...this.#requests].map(([labels, count]) => `${labels} ${count}`),
      ],
      ["request_duration_seconds", "histogram", "The time to answer a call.", this.#seconds.samples()],
      ["batch_size", "histogram", "For each call, how many shared its run.", this.batchSizes.samples()],
      ["requests_in_progress", "gauge", "Calls that have not been answered yet.", [` ${active}`]],
      ["model_version", "gauge", "The version that is served.", [` ${version}`]],
    ];
    const lines = families.flatMap(([name, type, help, samples]) => [
      `# HELP tfi_${name} ${help}`,
      `# TYPE tfi_${name} ${type}`,
      ...samples.map((sample) => `tfi_${name}${sample}`),
    ]);
    return `${lines.join("\n")}\n`;
  }
}
