/** Iterates tf.data datasets. */
import { TensorFlowError } from "../../ffi/error.ts";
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
import { type Pass, type Stream, waitFor } from "./stream.ts";

const INFINITE = -1;
const UNKNOWN = -2;

/** What is worth keeping from one pass to the next. */
export class NativeReader implements Disposable {
  readonly #layout: Layout;
  readonly #files: readonly string[];
  #call: Call | undefined;
  #traced: Traced | undefined;

  constructor(layout: Layout, files: readonly string[]) {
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
    try {
      raw.MakeIterator(dataset, iterator);
      for (;;) yield isAsync ? yield* waitFor(this.#nextAsync(inputs)) : this.#next(inputs);
    } catch (error) {
      if (!isEnd(error)) throw this.#explain(error);
    } finally {
      iterator.dispose();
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
      blamed ??
      new TensorFlowError(error.code, `Cannot read the next element of a dataset: ${problem}`, {
        op: error.op,
      })
    );
  }
}

/** A function in the pipeline may fail with the same code, but not with these words. */
function isEnd(error: unknown): boolean {
  return (
    error instanceof TensorFlowError &&
    error.code === "OUT_OF_RANGE" &&
    error.reason.startsWith("End of sequence")
  );
}
