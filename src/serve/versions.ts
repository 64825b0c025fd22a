/** Keeps the newest version in a folder of numbered ones loaded. */
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Servable } from "./servable.ts";

export interface Version {
  readonly number: bigint;
  readonly path: string;
}

/** The numbered folders in `folder`, newest first. */
export function versionsIn(folder: string): Version[] {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return [];
  return readdirSync(folder)
    .filter((name) => /^\d+$/.test(name))
    .map((name) => ({ number: BigInt(name), path: join(folder, name) }))
    .sort((a, b) => Number(b.number - a.number));
}

/** Changes while a folder is being written. */
function stampOf(folder: string): string {
  const stamps = readdirSync(folder, { recursive: true, encoding: "utf8" }).map((name) => {
    const { size, mtimeMs } = statSync(join(folder, name));
    return `${name} ${size} ${mtimeMs}`;
  });
  return stamps.sort().join("\n");
}

export class VersionWatcher implements Disposable {
  /** The versions that did not load, each with its error. One is tried again once its files have changed. */
  readonly failures: Map<bigint, unknown> = new Map();
  readonly #folder: string;
  readonly #load: (version: Version) => Promise<Servable>;
  readonly #serve: (servable: Servable) => void;
  readonly #lastSeen = new Map<bigint, string>();
  #served: bigint;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #isDisposed = false;

  constructor(
    folder: string,
    {
      served,
      everyMs,
      load,
      serve,
    }: {
      served: bigint;
      everyMs: number;
      load(version: Version): Promise<Servable>;
      serve(servable: Servable): void;
    },
  ) {
    this.#folder = folder;
    this.#served = served;
    this.#load = load;
    this.#serve = serve;
    const schedule = () => {
      if (this.#isDisposed) return;
      // A folder that cannot be read just now, as one that is being replaced, is looked at again next time.
      this.#timer = setTimeout(() => this.#poll().then(schedule, schedule), everyMs).unref();
    };
    schedule();
  }

  [Symbol.dispose](): void {
    this.#isDisposed = true;
    clearTimeout(this.#timer);
  }

  async #poll(): Promise<void> {
    const versions = versionsIn(this.#folder);
    for (const known of [this.#lastSeen, this.failures])
      for (const number of known.keys())
        if (!versions.some((version) => version.number === number)) known.delete(number);
    for (const version of versions) {
      const { number } = version;
      if (number === this.#served) return;
      const stamp = stampOf(version.path);
      if (stamp !== this.#lastSeen.get(number)) {
        // It may be half copied, so it must look the same next time.
        this.#lastSeen.set(number, stamp);
        this.failures.delete(number);
        return;
      }
      if (!this.failures.has(number) && (await this.#take(version))) return;
    }
  }

  async #take(version: Version): Promise<boolean> {
    try {
      const servable = await this.#load(version);
      if (this.#isDisposed) servable.release();
      else this.#serve(servable);
      this.#served = version.number;
      return true;
    } catch (error) {
      this.failures.set(version.number, error);
      return false;
    }
  }
}
