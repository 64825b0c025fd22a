/** Hands out names, none of them twice. */
export class Names {
  readonly #taken = new Set<string>();
  readonly #suffixes = new Map<string, number>();
  readonly #keyOf: (name: string) => string;

  /** Names with one key count as the same. */
  constructor(keyOf: (name: string) => string = (name) => name) {
    this.#keyOf = keyOf;
  }

  /** `stem + ending`, or else the first that is free with `_1`, `_2`... between the two. */
  claim(stem: string, ending = ""): string {
    for (let suffix = this.#suffixes.get(stem + ending) ?? 0; ; suffix++) {
      const name = (suffix === 0 ? stem : `${stem}_${suffix}`) + ending;
      if (this.#taken.has(this.#keyOf(name))) continue;
      this.#taken.add(this.#keyOf(name));
      this.#suffixes.set(stem + ending, suffix + 1);
      return name;
    }
  }
}

/** The nearest that TensorFlow allows as the name of a node. */
export function nodeNameFor(text: string): string {
  return text.replace(/[^\w./-]/g, "_").replace(/^(?![A-Za-z\d])/, "v");
}
