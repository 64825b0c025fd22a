interface Rules {
  /** Names with one key count as the same. */
  keyOf?(name: string): string;
  /** For names that are in use and were not claimed here. */
  isTaken?(name: string): boolean;
}

/** Hands out names, none of them twice. */
export class UniqueNames {
  readonly #taken: Set<string>;
  readonly #suffixes = new Map<string, number>();
  readonly #keyOf: (name: string) => string;
  readonly #isTaken: Rules["isTaken"];

  constructor(taken: Iterable<string> = [], { keyOf = (name) => name, isTaken }: Rules = {}) {
    this.#taken = new Set(Array.from(taken, (name) => keyOf(name)));
    this.#keyOf = keyOf;
    this.#isTaken = isTaken;
  }

  /** `stem + ending`, or else the first that is free with `_1`, `_2`... between the two. */
  claim(stem: string, ending = ""): string {
    for (let suffix = this.#suffixes.get(stem + ending) ?? 0; ; suffix++) {
      const name = (suffix === 0 ? stem : `${stem}_${suffix}`) + ending;
      if (this.#taken.has(this.#keyOf(name)) || this.#isTaken?.(name)) continue;
      this.#taken.add(this.#keyOf(name));
      this.#suffixes.set(stem + ending, suffix + 1);
      return name;
    }
  }
}
