/** Interleaved comparisons, and checks that memory stays flat. */
import { Contestant, type Launch } from "./contestant.ts";
import { heading, judge, row, skip } from "./verdicts.ts";

/** A ratio to report: the time of one contestant over another's, and the most that it should be. */
export type Target = readonly [ours: string, peer: string, most?: number];

export const ROUNDS: number = Number(process.env.TFI_BENCH_ROUNDS ?? 11);

export function quantile(values: readonly number[], q: number): number {
  return values.toSorted((a, b) => a - b)[Math.round(q * (values.length - 1))]!;
}

export function duration(seconds: number): string {
  const [scale, unit] = seconds < 1e-3 ? [1e6, "µs"] : seconds < 1 ? [1e3, "ms"] : [1, "s"];
  return `${(seconds * scale).toPrecision(3)} ${unit}`;
}

function formatRatio(ratio: number): string {
  return ratio < 0.1 ? ratio.toPrecision(2) : ratio.toFixed(2);
}

/** Prints the median time of each contestant, and for each target the quartiles of the rounds' ratios. */
export function report(
  title: string,
  times: Map<string, number[] | string>,
  targets: readonly Target[],
): void {
  heading(title);
  for (const [name, rounds] of times)
    row(name, typeof rounds === "string" ? `absent (${rounds})` : duration(quantile(rounds, 0.5)));
  for (const [ours, peer, most] of targets) {
    const subject = `${ours} / ${peer}`;
    const [a, b] = [times.get(ours), times.get(peer)];
    if (!Array.isArray(a) || !Array.isArray(b)) {
      if (most !== undefined) skip(subject, most.toFixed(2));
      continue;
    }
    const ratios = a.map((time, round) => time / b[round]!);
    const [low, median, high] = [0.25, 0.5, 0.75].map((q) => formatRatio(quantile(ratios, q)));
    const figure = `${median} (${low} to ${high})`;
    if (most === undefined) row(subject, figure);
    else judge({ subject, figure, target: most.toFixed(2), met: quantile(ratios, 0.5) <= most });
  }
}

/** Contestants that know the same kinds of work. */
export class Field implements Disposable {
  readonly #launches: Record<string, Launch>;
  readonly #started = new Map<string, Contestant>();

  constructor(launches: Record<string, Launch>) {
    this.#launches = launches;
  }

  #get(name: string): Contestant {
    const contestant = this.#started.get(name) ?? new Contestant(name, this.#launches[name]!);
    this.#started.set(name, contestant);
    return contestant;
  }

  /**
   * Times `count` repetitions of `work` on each contestant that the targets name, in turn, round after
   * round. A name such as "Bun:call" has that contestant do another work.
   */
  async compare(
    title: string,
    { work, count }: { work: string; count: number },
    targets: readonly Target[],
  ): Promise<void> {
    const names = [...new Set(targets.flatMap((target) => [target[0], target[1]]))];
    const contestant = (name: string) => this.#get(name.split(":")[0]!);
    const times = new Map<string, number[] | string>(
      names.map((name) => [name, contestant(name).absent ?? []]),
    );
    const WARM_UP = 2;
    for (let round = -WARM_UP; round < ROUNDS; round++) {
      for (const name of round % 2 ? names.toReversed() : names) {
        const rounds = times.get(name)!;
        if (typeof rounds === "string") continue;
        const { seconds } = await contestant(name).run(name.split(":")[1] ?? work, count);
        if (round >= 0) rounds.push(seconds / count);
      }
    }
    report(title, times, targets);
  }

  /** Flat means that RSS grows by under 5% from half-way to the end, in a fresh process with no forced GC. */
  async flat(
    title: string,
    { work, count }: { work: string; count: number },
    names: readonly string[] = ["Bun", "Deno"],
  ): Promise<void> {
    heading(title);
    for (const name of names) {
      using contestant = new Contestant(name, this.#launches[name]!);
      if (contestant.absent) {
        row(name, `absent (${contestant.absent})`);
        continue;
      }
      const half = (await contestant.run(work, count / 2)).rss;
      const end = (await contestant.run(work, count / 2)).rss;
      const growth = (100 * (end - half)) / half;
      const sizes = `${(half / 2 ** 20).toFixed(0)} MB to ${(end / 2 ** 20).toFixed(0)} MB (${growth.toFixed(1)}%)`;
      judge({ subject: name, figure: sizes, target: "5%", met: growth < 5 });
    }
  }

  [Symbol.dispose](): void {
    for (const contestant of this.#started.values()) contestant[Symbol.dispose]();
  }
}
