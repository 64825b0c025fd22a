import { type Compiled, compile } from "../../function/compile.ts";
import { SizeReads } from "../../function/forgotten_sizes.ts";
import type { TensorSpec } from "../../function/signature.ts";
import type { TensorType } from "../../tensor/backing.ts";
import { isComposite, specOf } from "../../tensor/composite.ts";
import { commonShape } from "../../tensor/convert.ts";
import { tidy } from "../../tensor/scope.ts";
import { leavesOf, withLeaves } from "../../tensor/structure.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { DirectCall } from "./direct_call.ts";
import type { Batch, Leaf } from "./rows.ts";
import type { Reading } from "./totals.ts";

/** Enough for full batches and a smaller last one. Known sizes make for a faster step. */
const FIRST_EXACT_TRACES = 2;
/** For a step that needs its sizes. Batches of further shapes run eagerly. */
const MOST_EXACT_TRACES = 64;

/**
 * A step that gives what eager code would, with few traces. It is traced for the first shapes it meets, and
 * then with the sizes that vary left unknown. If its code reads one of those, it is traced for each shape. If
 * it reads a size that depends on the values, it runs eagerly.
 */
export class CompiledStep<Result = Tensor[]> implements Disposable {
  readonly #body: (batch: Batch) => Result;
  readonly #xla: boolean;
  readonly #exact = new Map<string, Compiled<[unknown], Result>>();
  #general: Compiled<[unknown], Result> | undefined;
  /** What all the batches so far have in common. */
  #types: TensorType[] | undefined;
  #needs: "nothing" | "shapes" | "values" = "nothing";
  /** Set from the start of a trace until it succeeds. */
  #unfinished: SizeReads | undefined;
  #latest: DirectCall | undefined;

  constructor(body: (batch: Batch) => Result, xla: boolean) {
    this.#body = body;
    this.#xla = xla;
  }

  call(batch: Batch): Result {
    const compiled = this.#compiledFor(batch);
    if (!compiled) return tidy(() => this.#body(batch));
    try {
      return compiled(batch);
    } catch (error) {
      const reads = this.#unfinished;
      this.#unfinished = undefined;
      if (reads && compiled === this.#general) this.#needs = "shapes";
      else if (reads && reads.count > 0) this.#needs = "values";
      else throw error;
      return this.call(batch);
    }
  }

  /** Calls a step that gives scores, and reads them. */
  run(this: CompiledStep, batch: Batch): Reading {
    const results = this.#latest?.call(batch) ?? this.#callAnew(batch);
    try {
      return results.map((result) => result.data() as ArrayLike<number>);
    } finally {
      for (const result of results) result.dispose();
    }
  }

  #callAnew(batch: Batch): Result {
    this.#latest = undefined;
    const results = this.call(batch);
    const exact = this.#needs !== "values" && this.#exact.get(keyOf(batch));
    if (exact) this.#latest = DirectCall.of(exact, batch);
    return results;
  }

  #compiledFor(batch: Batch): Compiled<[unknown], Result> | undefined {
    if (this.#needs === "values") return undefined;
    const key = keyOf(batch);
    const known = this.#exact.get(key);
    if (known) return known;

    const before = this.#types;
    const types = (leavesOf(batch, isComposite) as Leaf[]).map((leaf, i) => {
      const type = isComposite(leaf) ? specOf(leaf) : { dtype: leaf.dtype, shape: leaf.shape };
      return before ? { ...type, shape: commonShape(before[i]!.shape, type.shape) } : type;
    });
    this.#types = types;
    if (this.#needs === "shapes" || this.#exact.size < FIRST_EXACT_TRACES) {
      if (this.#exact.size < MOST_EXACT_TRACES) this.#exact.set(key, this.#compile());
      return this.#exact.get(key);
    }
    if (this.#general && JSON.stringify(types) === JSON.stringify(before)) return this.#general;
    this.#general?.dispose();
    this.#general = this.#compile([withLeaves(batch, types, isComposite) as TensorSpec[]]);
    return this.#general;
  }

  #compile(signature?: TensorSpec[][]): Compiled<[unknown], Result> {
    const { name } = this.#body;
    const traced = (batch: unknown) => {
      this.#unfinished = new SizeReads(name);
      const result = this.#unfinished.during(() => this.#body(batch as Batch));
      this.#unfinished = undefined;
      return result;
    };
    return compile(Object.defineProperty(traced, "name", { value: name }), { xla: this.#xla, signature });
  }

  [Symbol.dispose](): void {
    for (const compiled of this.#exact.values()) compiled.dispose();
    this.#general?.dispose();
  }
}

function keyOf(batch: Batch): string {
  return (leavesOf(batch, isComposite) as Leaf[]).map(({ shape }) => shape).join(";");
}
