/** The JS iterators over a dataset. */
import { TensorFlowError } from "../../ffi/error.ts";
import type { Handle } from "../../ffi/handle.ts";
import { currentBuilder } from "../graph/builder.ts";
import { eagerly } from "../ops/state.ts";
import { isComposite } from "../tensor/composite.ts";
import { adopt, dispose, outsideTidy } from "../tensor/scope.ts";
import { mapLeaves } from "../tensor/structure.ts";
import type { Tensor } from "../tensor/tensor.ts";
import type { Layout } from "./element.ts";
import type { Pipeline } from "./pipeline.ts";
import { consuming, type Pass, type Stream, type Wait } from "./stream.ts";
import type { Leaf } from "./types.ts";

const DONE = Object.freeze({ done: true, value: undefined } as const);

/** An open stream. Its steps run out of sight of the caller's `tidy` and tapes. */
class Cursor {
  readonly #held: Handle;
  readonly #stream: Stream;
  readonly #advance = () => this.#stream.next();
  readonly #advanceEagerly = () => eagerly(this.#advance);

  constructor(pipeline: Pipeline, pass: Pass) {
    refuseWhileTracing("iterate a dataset");
    this.#held = pipeline.hold();
    this.#stream = pipeline.open(pass);
  }

  step(): Tensor[] | Wait | undefined {
    let item: Tensor[] | Wait | undefined;
    try {
      item = outsideTidy(this.#advanceEagerly).value ?? undefined;
      return item;
    } finally {
      if (!item) this.close();
    }
  }

  close(): void {
    try {
      this.#stream.return();
    } finally {
      this.#held.dispose();
    }
  }
}

/** Nests the components, and frees those that only carried a value. */
function elementOf({ isDense, pack, types }: Layout, components: Tensor[]): unknown {
  if (isDense) return pack(components);
  return consuming(
    components.filter((_, i) => types[i]!.kind),
    () => eagerly(() => pack(components)),
  );
}

export function refuseWhileTracing(attempt: string): void {
  if (!currentBuilder()) return;
  throw new TensorFlowError(
    "FAILED_PRECONDITION",
    `Cannot ${attempt} while a graph or a function is being built. Do it outside, and pass each element in`,
  );
}

export function iterate<T>(pipeline: Pipeline): IterableIterator<T> & Disposable {
  const cursor = new Cursor(pipeline, { isAsync: false, closing: [] });
  return {
    next() {
      const components = cursor.step() as Tensor[] | undefined;
      if (!components) return DONE;
      for (const component of components) adopt(component);
      return { done: false, value: elementOf(pipeline.layout, components) as T };
    },
    return() {
      cursor.close();
      return DONE;
    },
    [Symbol.dispose]: () => cursor.close(),
    [Symbol.iterator]() {
      return this;
    },
  };
}

export function iterateAsync<T>(pipeline: Pipeline): AsyncIterableIterator<T> & AsyncDisposable {
  const pass: Pass = { isAsync: true, closing: [] };
  const cursor = new Cursor(pipeline, pass);
  let last: Promise<unknown> = Promise.resolve();
  /** Calls may overlap, and a stream must not be resumed while it waits. */
  const inTurn = <R>(job: () => Promise<R>): Promise<R> => {
    const result = last.then(job);
    last = result.catch(() => {});
    return result;
  };
  const close = async () => {
    cursor.close();
    await Promise.all(pass.closing.splice(0));
    return DONE;
  };
  const next = async (): Promise<IteratorResult<T>> => {
    try {
      for (let item = cursor.step(); item; item = cursor.step()) {
        if (Array.isArray(item)) return { done: false, value: elementOf(pipeline.layout, item) as T };
        await item;
      }
    } catch (error) {
      await Promise.allSettled(pass.closing.splice(0));
      throw error;
    }
    return await close();
  };
  return {
    next: () => inTurn(next),
    return: () => inTurn(close),
    [Symbol.asyncDispose]: async () => void (await inTurn(close)),
    [Symbol.asyncIterator]() {
      return this;
    },
  };
}

/** The JS values of all the elements, each of which is disposed once it is read. */
export function valuesOf(elements: Iterable<unknown>): unknown[] {
  const read = (leaf: unknown) => {
    using value = leaf as Leaf & Disposable;
    return value.toArray();
  };
  const values: unknown[] = [];
  for (const element of elements) {
    try {
      values.push(mapLeaves(element, read, isComposite));
    } finally {
      dispose(element);
    }
  }
  return values;
}
