/**
 * One pass over a dataset, in a form that serves both `for...of` and `for await`.
 *
 * A stream yields the components of each element, which its consumer then owns. In an asynchronous pass it
 * may also yield a promise, which never rejects: it asks to be resumed once that has settled.
 */
import type { Tensor } from "../tensor/tensor.ts";

export type Wait = Promise<unknown>;
export type Stream = Generator<Tensor[] | Wait, void, void>;

export interface Pass {
  readonly isAsync: boolean;
  /** The clean-up of async sources, which a stream that is being closed cannot wait for. */
  readonly closing: Promise<unknown>[];
}

/** What a stage does on the JS side of each pass that tf.data makes through it. */
export interface PassObserver {
  start?(): void;
  /** Called now and then, and at the end of the elements. It throws to fail the pass. */
  check?(): void;
  end?(): void;
}

/** `await`, for a stream. */
export function* waitFor<T>(promise: PromiseLike<T> | T): Generator<Wait, T, void> {
  let outcome!: () => T;
  yield Promise.resolve(promise).then(
    (value) => {
      outcome = () => value;
    },
    (error) => {
      outcome = () => {
        throw error;
      };
    },
  );
  return outcome();
}

/** The next element, or `undefined` at the end. */
export function* pull(stream: Stream): Generator<Wait, Tensor[] | undefined, void> {
  for (;;) {
    const { done, value } = stream.next();
    if (done) return undefined;
    if (Array.isArray(value)) return value;
    yield value;
  }
}

export function free(components: readonly Tensor[] | undefined): void {
  for (const component of components ?? []) component.dispose();
}

/** Frees the components once `use` is done with them. */
export function consuming<T>(components: readonly Tensor[], use: () => T): T {
  try {
    return use();
  } finally {
    free(components);
  }
}
