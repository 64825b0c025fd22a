/** The traces of one JS function. */

import { invalid, TensorFlowError } from "../../ffi/error.ts";
import { mapParts } from "../autodiff/backprop.ts";
import { IndexedSlices } from "../autodiff/indexed_slices.ts";
import { callSync } from "../base/options.ts";
import { currentDevice } from "../context/devices.ts";
import { seedEpoch } from "../context/random_seed.ts";
import { asTensor } from "../tensor/convert.ts";
import { Operand } from "../tensor/operand.ts";
import { disposable, mapLeaves } from "../tensor/structure.ts";
import { isEager, partialShapeOf, type Tensor } from "../tensor/tensor.ts";
import { allowingUnknownSizes, noteUnknownSize, onUnknownSize } from "../tensor/unknown_sizes.ts";
import type { Bound } from "./arguments.ts";
import { SizeReads } from "./forgotten_sizes.ts";
import { type Program, Traced } from "./program.ts";
import { typeOf } from "./value_type.ts";

const MOST_TRACES = 64;
const WARNING_TRACES = 8;

const isEmpty = (input: Tensor) => partialShapeOf(input)?.includes(0);

/** Marks the place of a tensor in a result. Each has its own, as an op's tuple finds its names by identity. */
class Slot {}

/** One trace, with the structure of what the function returned. */
export class Concrete implements Disposable {
  readonly program: Program;
  readonly #traced: Traced;
  readonly #seedEpoch = seedEpoch();
  #template: unknown;
  #unknownSizesRead = 0;

  constructor(
    name: string,
    f: (...args: never[]) => unknown,
    { bound, isFirst }: { bound: Bound; isFirst: boolean },
  ) {
    const body = (params: Tensor[]): Tensor[] => {
      const results: Tensor[] = [];
      const take = (part: Operand) =>
        results[results.push(asTensor(part, `return a value from ${name}`)) - 1]!;
      const call = () => callSync(name, () => f(...(bound.withInputs(params) as never[])));
      // A trace that leaves out sizes is dropped if it reads one, even where the function catches the error.
      const run = bound.stricter ? () => new SizeReads(name).during(call) : call;
      const returned = bound.isDeclared
        ? allowingUnknownSizes(run)
        : onUnknownSize(() => this.#unknownSizesRead++, run);
      this.#template = mapLeaves(returned, (leaf) =>
        leaf instanceof IndexedSlices
          ? mapParts(leaf, take)
          : leaf instanceof Operand
            ? take(leaf) && new Slot()
            : leaf,
      );
      return results;
    };
    this.#traced = new Traced(name, [body], {
      types: bound.types(),
      actuals: bound.inputs,
      mayCreateVariables: isFirst,
    });
    this.program = this.#traced.program;
  }

  /** Whether its random ops were given their seeds before the last `setRandomSeed`. */
  get isStale(): boolean {
    return this.program.trace.effects.drawsRandom && this.#seedEpoch !== seedEpoch();
  }

  /** A trace that is used again has read the same sizes again. */
  repeatSizeReads(): void {
    for (let i = 0; i < this.#unknownSizesRead; i++) noteUnknownSize();
  }

  /** What the function returned, with these in the place of its tensors. */
  result(outputs: readonly Tensor[]): unknown {
    let next = 0;
    const take = () => outputs[next++]!;
    return disposable(
      mapLeaves(this.#template, (leaf) =>
        leaf instanceof IndexedSlices ? mapParts(leaf, take) : leaf instanceof Slot ? take() : leaf,
      ),
    );
  }

  [Symbol.dispose](): void {
    this.#traced[Symbol.dispose]();
  }
}

export class TraceCache implements Disposable {
  readonly name: string;
  readonly #f: (...args: never[]) => unknown;
  /** The one that was used longest ago comes first. */
  readonly #traces = new Map<string, Concrete>();
  readonly #tracing = new Set<string>();
  /** The keys that left out a size which the function turned out to need. */
  readonly #tooLoose = new Set<string>();
  #latest: Concrete | undefined;
  #hasTraced = false;
  #misses = 0;
  #disposed = false;

  constructor(name: string, f: (...args: never[]) => unknown) {
    this.name = name;
    this.#f = f;
  }

  /** The trace for these arguments. It stays valid until the next call of this method. */
  get(bound: Bound): Concrete {
    const concrete = this.#loosest(bound);
    // Convolutions and pools are mended for oneDNN only if their trace shows that the batch is empty.
    if (!concrete.program.trace.effects.mindsEmptyBatch || !bound.inputs.some(isEmpty)) return concrete;
    const types = bound.inputs.map(typeOf);
    if (JSON.stringify(types) === JSON.stringify(bound.types())) return concrete;
    const key = `${bound.key} ${JSON.stringify(types)}`;
    return this.#get({ ...bound, key, types: () => types, stricter: undefined });
  }

  #loosest(bound: Bound): Concrete {
    if (!bound.stricter) return this.#get(bound);
    if (!this.#tooLoose.has(bound.key)) {
      try {
        return allowingUnknownSizes(() => this.#get(bound));
      } catch {
        // A failure that is not for want of a size happens again below.
        if (this.#tooLoose.size === MOST_TRACES) this.#tooLoose.clear();
        this.#tooLoose.add(bound.key);
      }
    }
    return this.#loosest(bound.stricter());
  }

  #get(bound: Bound): Concrete {
    if (this.#disposed)
      throw new TensorFlowError(
        "FAILED_PRECONDITION",
        `Cannot call the compiled function ${this.name}: it has been disposed`,
      );
    const key = currentDevice() + bound.key;
    const known = this.#traces.get(key);
    const isUsable = known && !known.isStale && known.program.captures.every(isEager);
    if (isUsable) known.repeatSizeReads();
    if (isUsable && known === this.#latest) return known;
    const concrete = isUsable ? known : this.#trace(key, bound);
    if (!known && ++this.#misses === WARNING_TRACES) this.#warn();
    if (known !== concrete) known?.[Symbol.dispose]();
    this.#traces.delete(key);
    this.#traces.set(key, concrete);
    this.#latest = concrete;
    for (const [oldest, evicted] of this.#traces) {
      if (this.#traces.size <= MOST_TRACES) break;
      this.#traces.delete(oldest);
      evicted[Symbol.dispose]();
    }
    return concrete;
  }

  #trace(key: string, bound: Bound): Concrete {
    if (this.#tracing.has(key)) {
      throw invalid(
        `Cannot compile ${this.name}: it calls itself with arguments of the same types, so its trace would not end. Use tf.whileLoop`,
      );
    }
    this.#tracing.add(key);
    try {
      const concrete = new Concrete(this.name, this.#f, { bound, isFirst: !this.#hasTraced });
      this.#hasTraced = true;
      return concrete;
    } finally {
      this.#tracing.delete(key);
    }
  }

  #warn(): void {
    console.warn(
      `tensorflow-ffi: ${this.name} has been traced ${WARNING_TRACES} times, and retracing is slow. Each new shape, and each new ` +
        "JS value among its arguments, needs a trace. Pass numbers as tensors, or give tf.compile a signature.",
    );
  }

  [Symbol.dispose](): void {
    this.#disposed = true;
    for (const concrete of this.#traces.values()) concrete[Symbol.dispose]();
    this.#traces.clear();
  }
}
