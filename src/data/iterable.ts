/**
 * A dataset that a JS iterable feeds. TensorFlow's threads cannot call JS, and a pipeline that waited on a
 * queue would block the one thread that can fill it. So the stages after this one are driven from JS.
 */
import { invalid, TensorFlowError } from "../../ffi/error.ts";
import { show } from "../../meta/show.ts";
import { checkOptions } from "../base/options.ts";
import { isComposite } from "../tensor/composite.ts";
import { asTensor, compatibleShapes } from "../tensor/convert.ts";
import { outsideTidy, tidy } from "../tensor/scope.ts";
import type { Tensor } from "../tensor/tensor.ts";
import { type ComponentType, encode, isSameKind, showType, typeOf } from "./components.ts";
import { componentsOf, Layout } from "./element.ts";
import { refuseWhileTracing } from "./iterate.ts";
import { Pipeline } from "./pipeline.ts";
import { type Pass, type Stream, waitFor } from "./stream.ts";

const ATTEMPT = "make a dataset from an iterable";

type Opened =
  | { isAsync: false; iterator: Iterator<unknown>; first?: IteratorResult<unknown> }
  | { isAsync: true; iterator: AsyncIterator<unknown>; first?: undefined };

export function fromIterable(source: unknown, options: { spec?: unknown }): Pipeline {
  checkOptions(ATTEMPT, options, ["spec"]);
  refuseWhileTracing(ATTEMPT);
  if (typeof source !== "function") checkIterable(source);
  const feed = new Feed(source);
  try {
    const layout = options.spec === undefined ? feed.inferLayout() : Layout.fromSpec(ATTEMPT, options.spec);
    const count = () => (Array.isArray(source) ? source.length : Number.NaN);
    return new Pipeline({ layout, owns: [feed], count, stream: (pass) => feed.read(layout, pass) });
  } catch (error) {
    feed[Symbol.dispose]();
    throw error;
  }
}

function checkIterable(value: unknown): Partial<Iterable<unknown> & AsyncIterable<unknown>> {
  if (typeof value === "object" && value && (Symbol.iterator in value || Symbol.asyncIterator in value))
    return value as Iterable<unknown>;
  throw invalid(`Cannot ${ATTEMPT}: it takes an iterable, or a function that gives one, not ${show(value)}`);
}

class Feed implements Disposable {
  readonly #source: unknown;
  /** An iterable that is its own iterator, as a generator is, has only one pass. */
  readonly #used = new WeakSet<object>();
  /** The first pass, if it was begun to see what the elements are. */
  #begun: Opened | undefined;

  constructor(source: unknown) {
    this.#source = source;
  }

  /** From the first element. Later ones may have other sizes. */
  inferLayout(): Layout {
    const needsSpec = (reason: string) =>
      invalid(
        `Cannot ${ATTEMPT}: ${reason}. Describe its elements, as in { spec: { dtype: "float32", shape: [] } }`,
      );
    const opened = this.#open(false, () => needsSpec("it is async, so its first element is not known yet"));
    this.#begun = opened;
    if (!opened.isAsync) opened.first = outsideTidy(() => opened.iterator.next());
    const { done, value } = opened.first!;
    if (done) throw needsSpec("it is empty");
    let layout!: Layout;
    tidy(() => {
      layout = componentsOf(ATTEMPT, value).layout;
    });
    // Only the axes up to its ragged rank can differ within a ragged tensor, and so in a batch of them.
    const isFixed = (type: ComponentType, axis: number) => type.kind === "ragged" && axis > type.raggedRank;
    return layout.withShapes((shape, i) =>
      shape!.map((size, axis) => (isFixed(layout.types[i]!, axis) ? size : -1)),
    );
  }

  *read(layout: Layout, pass: Pass): Stream {
    const refusal = () =>
      invalid("Cannot iterate a dataset synchronously: an async iterable feeds it. Use for await");
    const opened = this.#begun ?? this.#open(pass.isAsync, refusal);
    this.#begun = undefined;
    let isSuspended = false;
    try {
      for (let index = 0; ; index++) {
        isSuspended = false;
        const first = index === 0 ? opened.first : undefined;
        const { done, value } =
          first ?? (opened.isAsync ? yield* waitFor(opened.iterator.next()) : opened.iterator.next());
        if (done) return;
        isSuspended = true;
        yield convert(layout, value, index);
      }
    } finally {
      const closing = isSuspended && opened.iterator.return?.();
      if (closing instanceof Promise) {
        closing.catch(() => {}); // It is reported when the pass ends, which may be much later.
        pass.closing.push(closing);
      }
    }
  }

  [Symbol.dispose](): void {
    this.#begun?.iterator.return?.();
    this.#begun = undefined;
  }

  #open(mayWait: boolean, refusal: () => Error): Opened {
    const source = this.#source;
    const iterable = checkIterable(typeof source === "function" ? outsideTidy(() => source()) : source);
    const isAsync = Symbol.asyncIterator in iterable && (mayWait || !(Symbol.iterator in iterable));
    if (isAsync && !mayWait) throw refusal();
    const iterator = iterable[isAsync ? Symbol.asyncIterator : Symbol.iterator]!();
    if (this.#used.has(iterator)) {
      throw new TensorFlowError(
        "FAILED_PRECONDITION",
        "Cannot iterate a dataset again: its iterator is used up. Give fromIterable a function that makes a new one",
      );
    }
    this.#used.add(iterator);
    return { isAsync, iterator } as Opened;
  }
}

/** Tensors among the values stay their maker's to dispose. */
function convert(layout: Layout, value: unknown, index: number): Tensor[] {
  const attempt = `read element ${index} of an iterable`;
  return tidy(() =>
    layout.leavesOf(value, `${attempt}: it`).map((leaf, i) => {
      const type = layout.types[i]!;
      const value = isComposite(leaf) ? leaf : asTensor(leaf, attempt, type.dtype);
      if (isSameKind(typeOf(value), type) && compatibleShapes(value.shape, type.shape)) return encode(value);
      throw invalid(
        `Cannot ${attempt}: it holds ${showType(typeOf(value))} in the place of ${showType(type)}`,
      );
    }),
  );
}
