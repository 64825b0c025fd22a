/** Iterates tf.data datasets. */
import { cannot, TensorFlowError } from "../../ffi/error.ts";
import { Handle } from "../../ffi/handle.ts";
import { native } from "../../ffi/runtime/native.ts";
import { opDef } from "../../meta/registry.ts";
import { executeAsync } from "../function/execute_async.ts";
import { Traced } from "../function/program.ts";
import { perform } from "../ops/dispatch.ts";
import type { Call } from "../ops/plan.ts";
import { raw } from "../ops/raw.ts";
import { settle } from "../ops/settle.ts";
import { eagerly } from "../ops/state.ts";
import { tidy } from "../tensor/scope.ts";
import type { Tensor } from "../tensor/tensor.ts";
import { blameFile } from "./blame_file.ts";
import type { Layout } from "./element.ts";
import type { Pipeline } from "./pipeline.ts";
import { type Pass, type PassObserver, type Stream, waitFor } from "./stream.ts";

const INFINITE = -1;
const UNKNOWN = -2;
/** About what an iterator's threads take. Charging it brings the sweep that frees those that were dropped. */
const ITERATOR_BYTES = 2 ** 23;
const ITERATOR = { name: "iterator", free() {} };
/** Observers check a pass whenever it has doubled, and at least this often. */
const CHECK_EVERY = 1024;

/** What is worth keeping from one pass to the next. */
export class NativeReader implements Disposable {
  readonly #layout: Layout;
  readonly #files: readonly string[];
  readonly #observers: readonly PassObserver[];
  #call: Call | undefined;
  #traced: Traced | undefined;

  constructor({ layout, files, observers }: Pick<Pipeline, "layout" | "files" | "observers">) {
    this.#observers = observers;
    this.#layout = layout;
    this.#files = files;
  }

  static count(dataset: Tensor): number {
    const count = tidy(() => Number(eagerly(() => raw.DatasetCardinality(dataset)).item()));
    return count === INFINITE ? Infinity : count === UNKNOWN ? Number.NaN : count;
  }

  *read(dataset: Tensor, { isAsync }: Pass): Stream {
    // The iterator, and the threads that it starts, end with its last handle.
    const iterator = raw.AnonymousIteratorV3(this.#layout.attrs);
    const inputs = [iterator];
    using _ = Handle.own(native.NULL, ITERATOR, { bytes: ITERATOR_BYTES });
    try {
      for (const observer of this.#observers) observer.start?.();
      raw.MakeIterator(dataset, iterator);
      for (let count = 0, nextCheck = 1; ; count++) {
        if (count === nextCheck) {
          nextCheck += Math.min(count, CHECK_EVERY);
          this.#check();
        }
        let element: Tensor[];
        try {
          element = isAsync ? yield* waitFor(this.#nextAsync(inputs)) : this.#next(inputs);
        } catch (error) {
          // tf.data keeps this code for the end: it changes that of a function that fails with it.
          if ((error as TensorFlowError).code !== "OUT_OF_RANGE") throw this.#explain(error);
          return this.#check();
        }
        yield element;
      }
    } finally {
      iterator.dispose();
      for (const observer of this.#observers) observer.end?.();
    }
  }

  /** Reads a dataset once, and disposes it. */
  *consume(dataset: Tensor, pass: Pass): Stream {
    try {
      yield* this.read(dataset, pass);
    } finally {
      dataset.dispose();
    }
  }

  [Symbol.dispose](): void {
    this.#call?.prepared?.[Symbol.dispose]();
    this.#traced?.[Symbol.dispose]();
  }

  #check(): void {
    for (const observer of this.#observers) observer.check?.();
  }

  #next(inputs: Tensor[]): Tensor[] {
    this.#call ??= settle(opDef("IteratorGetNext"), inputs, undefined, this.#layout.attrs);
    return perform(this.#call, inputs);
  }

  #nextAsync(inputs: Tensor[]): Promise<Tensor[]> {
    this.#traced ??= new Traced(
      "IteratorGetNext",
      [([iterator]) => raw.IteratorGetNext(iterator, this.#layout.attrs)],
      {
        types: [{ dtype: "resource", shape: [] }],
      },
    );
    return executeAsync(this.#traced.program, inputs);
  }

  #explain(error: unknown): unknown {
    if (!(error instanceof TensorFlowError)) return error;
    const problem = error.reason.replace(/\s*\[\[node IteratorGetNext\S*\]\]/, "");
    const blamed = error.code === "DATA_LOSS" ? blameFile(this.#files, problem) : undefined;
    return (
      blamed ?? cannot("read the next element of a dataset", problem, { code: error.code, op: error.op })
    );
  }
}
