import { DTYPE_NAMES } from "../dtypes.ts";

/** A union of string literals. */
export function literals(values: readonly string[]): string {
  return values.map((value) => JSON.stringify(value)).join(" | ");
}

/** Names the sets of dtypes that ops allow: a few dozen sets serve thousands of attrs. */
export class DTypeSets {
  readonly #aliases = new Map<string, string>();

  /** The type of a dtype in `allowed`, or of any dtype. */
  typeOf(allowed: readonly string[] | undefined): string {
    const known = DTYPE_NAMES.filter((dtype) => allowed?.includes(dtype));
    if (known.length === 0) return "DType";
    const union = literals(known);
    if (known.length <= 2) return union;
    if (!this.#aliases.has(union)) this.#aliases.set(union, `DTypes${this.#aliases.size + 1}`);
    return this.#aliases.get(union)!;
  }

  /** Declares the aliases that `typeOf` has given out. */
  declarations(): string[] {
    return [...this.#aliases].map(([union, alias]) => `type ${alias} = ${union};`);
  }
}
