import { invalid, TensorFlowError } from "../../ffi/error.ts";
import type { Handle } from "../../ffi/handle.ts";
import { show } from "../../meta/show.ts";
import { refuseAsync, refuseStray } from "../base/options.ts";
import type { CompositeTensorSpec, TensorSpec } from "../function/signature.ts";
import type { Operand } from "../tensor/operand.ts";
import { mapLeaves, type Structure } from "../tensor/structure.ts";
import type { Tensor } from "../tensor/tensor.ts";
import { batch, raggedBatch, unbatch } from "./batching.ts";
import { bucketBySequenceLength } from "./bucketing.ts";
import { cache, shuffle } from "./buffering.ts";
import { type CsvElement, type CsvOptions, fromCsv } from "./csv/mod.ts";
import { applyTo, type Callback } from "./element_function.ts";
import { fromRecords, fromTextLines, listFiles } from "./files.ts";
import { fromImageFolder, type ImageFolderOptions } from "./image_folder.ts";
import { fromTensorSlices, fromTensors, range } from "./in_memory.ts";
import { interleave, noteDataset } from "./interleaving.ts";
import { fromIterable } from "./iterable.ts";
import { iterate, iterateAsync, refuseWhileTracing, valuesOf } from "./iterate.ts";
import { filter, map } from "./mapping.ts";
import { paddedBatch } from "./padding.ts";
import { Pipeline } from "./pipeline.ts";
import { reduce } from "./reduce.ts";
import { concatenate, enumerate, prefetch, repeat, shard, skip, take, zip } from "./selecting.ts";
import type {
  BatchOptions,
  BucketOptions,
  DatasetFileOptions,
  ElementFrom,
  ElementFromSpec,
  ElementSpec,
  ElementValues,
  EnumerateOptions,
  Files,
  Integer,
  InterleaveOptions,
  Iterables,
  Leaf,
  ListFilesOptions,
  OfElement,
  PaddedBatchOptions,
  ParallelOptions,
  RaggedBatch,
  RaggedBatchOptions,
  ShuffleOptions,
  Sizes,
  Spread,
  WindowOptions,
} from "./types.ts";
import { window } from "./windowing.ts";

const INSPECT: unique symbol = Symbol.for("nodejs.util.inspect.custom");

type Zipped<S> = S extends Dataset<infer T> ? T : { -readonly [K in keyof S]: Zipped<S[K]> };
type Windows<T> = T extends Leaf ? Dataset<T> : { [K in keyof T]: Windows<T[K]> };

/**
 * A sequence of elements, each a tensor or nested arrays and objects of them, which tf.data computes as they
 * are asked for. Every method gives a new dataset. No `tidy` owns one, and disposing it leaves those made
 * from it usable. The elements are the caller's to dispose.
 *
 * @example
 * ```ts
 * using squares = tf.Dataset.range(5).map((x) => x.mul(x)).batch(2);
 * for (using batch of squares) console.log(batch.toArray()); // [0n, 1n], [4n, 9n], [16n]
 * ```
 */
export class Dataset<T = Tensor> implements Disposable {
  readonly #stage: Pipeline;
  readonly #held: Handle;

  /** @internal */
  constructor(pipeline: Pipeline) {
    if (!(pipeline instanceof Pipeline))
      throw invalid("Cannot construct a Dataset: call Dataset.fromTensorSlices or another of its functions");
    this.#stage = pipeline;
    this.#held = pipeline.hold();
    noteDataset(this);
  }

  /** One element for each index along the first axis, which all the tensors share. */
  static fromTensorSlices<V extends object | []>(value: V, ...extra: []): Dataset<ElementFrom<V>> {
    refuseStray("run Dataset.fromTensorSlices", [value], extra);
    return new Dataset(fromTensorSlices(value));
  }

  /** A dataset of just this element. */
  static fromTensors<V extends NonNullable<unknown> | []>(value: V, ...extra: []): Dataset<ElementFrom<V>> {
    refuseStray("run Dataset.fromTensors", [value], extra);
    return new Dataset(fromTensors(value));
  }

  /** Integers up to but not including `stop`. */
  static range(
    ...bounds: [stop: Integer] | [start: Integer, stop: Integer, step?: Integer]
  ): Dataset<Tensor<"int64">> {
    return new Dataset(range(bounds));
  }

  /**
   * The values of a JS iterable, read as they are needed. Give a function, such as a generator function, for
   * it to have more than one pass. `spec` describes an element; only a synchronous source can do without.
   */
  static fromIterable<const S extends Structure<TensorSpec | CompositeTensorSpec>>(
    source: Iterables<unknown>,
    options: { spec: S },
  ): Dataset<ElementFromSpec<S>>;
  static fromIterable<V>(source: Iterable<V> | (() => Iterable<V>)): Dataset<ElementFrom<V>>;
  static fromIterable(source: unknown, options: { spec?: unknown } = {}): Dataset<unknown> {
    return new Dataset(fromIterable(source, options));
  }

  /** The records of TFRecord files, as string scalars. It takes paths, globs, or a path inside `interleave`. */
  static fromRecords(files: Files, options: DatasetFileOptions = {}): Dataset<Tensor<"string">> {
    return new Dataset(fromRecords(files, options));
  }

  /** The lines of UTF-8 files, without their endings or a byte-order mark. */
  static fromTextLines(files: Files, options: DatasetFileOptions = {}): Dataset<Tensor<"string">> {
    return new Dataset(fromTextLines(files, options));
  }

  /** One element for each row of CSV files. Columns are found by name, and their dtypes inferred. */
  static fromCsv<const O extends CsvOptions = Record<never, never>>(
    files: string | readonly string[],
    options?: O,
  ): Dataset<CsvElement<O>> {
    return new Dataset(fromCsv(files, options));
  }

  /**
   * `[image, label]` for each picture in a folder that has a subfolder for each class. Images are upright,
   * of one size, and float32 from 0 to 255. `paths` has the files, in their order before any shuffle.
   */
  static fromImageFolder(
    folder: string | URL,
    options: ImageFolderOptions = {},
  ): Dataset<[Tensor<"float32">, Tensor]> & {
    readonly classNames: readonly string[];
    readonly paths: readonly string[];
  } {
    const { pipeline, ...found } = fromImageFolder(folder, options);
    return Object.assign(new Dataset<[Tensor<"float32">, Tensor]>(pipeline), found);
  }

  /** The paths that match now, sorted. */
  static listFiles(
    pattern: string | readonly string[],
    options: ListFilesOptions = {},
  ): Dataset<Tensor<"string">> {
    return new Dataset(listFiles(pattern, options));
  }

  /** Elements nested as the datasets are, with one element from each, until the shortest ends. */
  static zip<const S extends Structure<Disposable>>(datasets: S): Dataset<Zipped<S>>;
  static zip<S extends [Disposable, Disposable, ...Disposable[]]>(...datasets: S): Dataset<Zipped<S>>;
  static zip(...given: unknown[]): Dataset<unknown> {
    const datasets = given.length === 1 ? given[0] : given;
    return new Dataset(
      zip(mapLeaves(datasets, (leaf) => Dataset.#pipelineOf(leaf, "zip datasets: each must be"))),
    );
  }

  static #pipelineOf(value: unknown, attempt: string): Pipeline {
    if (value instanceof Dataset) return value.#pipeline;
    throw invalid(`Cannot ${attempt} a Dataset, not ${show(value)}`);
  }

  get #pipeline(): Pipeline {
    if (this.disposed)
      throw new TensorFlowError("FAILED_PRECONDITION", "Cannot use a dataset: it is disposed");
    return this.#stage;
  }

  /** The dtype and shape of each tensor of an element. */
  get elementSpec(): ElementSpec<T> {
    return this.#stage.layout.spec as ElementSpec<T>;
  }

  /** Whether `dispose` has been called. */
  get disposed(): boolean {
    return this.#held.disposed;
  }

  /** The number of elements: Infinity if endless, and `null` if only reading them would tell. */
  cardinality(): number | null {
    refuseWhileTracing("count a dataset");
    const count = this.#pipeline.count();
    return Number.isNaN(count) ? null : count;
  }

  /** Transforms each element. `f` is traced once, and may use tensors, Variables and tables from outside. */
  map<R extends NonNullable<unknown> | []>(
    f: OfElement<T, R>,
    options?: ParallelOptions,
  ): Dataset<ElementFrom<NoInfer<R>>>;
  map<R extends NonNullable<unknown> | []>(
    f: (...parts: Spread<T>) => R,
    options?: ParallelOptions,
  ): Dataset<ElementFrom<NoInfer<R>>>;
  map(f: Callback, options: ParallelOptions = {}): Dataset<unknown> {
    return new Dataset(map(this.#pipeline, f, options));
  }

  /** Keeps the elements for which `f`, which is traced, gives a true scalar. */
  filter(f: OfElement<T, Operand>, options?: ParallelOptions): Dataset<T>;
  filter(f: (...parts: Spread<T>) => Operand, options?: ParallelOptions): Dataset<T>;
  filter(f: Callback, options: ParallelOptions = {}): Dataset<T> {
    return new Dataset(filter(this.#pipeline, f, options));
  }

  /** The elements of the dataset that `f`, which is traced, gives for each element, one after another. */
  flatMap<U>(f: OfElement<T, Dataset<U>>): Dataset<U>;
  flatMap<U>(f: (...parts: Spread<T>) => Dataset<U>): Dataset<U>;
  flatMap(f: Callback, ...extra: []): Dataset<unknown> {
    refuseStray("run Dataset.flatMap", [f], extra);
    return this.#expand("flatMap", f, { cycleLength: 1 });
  }

  /** As `flatMap`, but several of the datasets take turns. */
  interleave<U>(f: OfElement<T, Dataset<U>>, options?: InterleaveOptions): Dataset<U>;
  interleave<U>(f: (...parts: Spread<T>) => Dataset<U>, options?: InterleaveOptions): Dataset<U>;
  interleave(f: Callback, options: InterleaveOptions = {}): Dataset<unknown> {
    return this.#expand("interleave", f, options);
  }

  #expand(name: string, f: Callback, options: InterleaveOptions): Dataset<unknown> {
    refuseAsync(name, f);
    const expand = (element: unknown) =>
      Dataset.#pipelineOf(applyTo(name, f, element), `run ${name}: the function must return`);
    return new Dataset(interleave(this.#pipeline, expand, options));
  }

  /** Stacks each `size` elements along a new first axis. */
  batch(size: number, options: BatchOptions = {}): Dataset<T> {
    return new Dataset(batch(this.#pipeline, size, options));
  }

  /** As `batch`, for elements of different sizes, which are padded at their ends. */
  paddedBatch(size: number, options: PaddedBatchOptions = {}): Dataset<T> {
    return new Dataset(paddedBatch(this.#pipeline, size, options));
  }

  /** As `batch`, but a tensor with a size that is unknown is stacked into a RaggedTensor. */
  raggedBatch(size: number, options: RaggedBatchOptions = {}): Dataset<RaggedBatch<T>> {
    return new Dataset(raggedBatch(this.#pipeline, size, options));
  }

  /**
   * Padded batches of elements of like length, as `lengthOf`, which is traced, gives it. Each boundary starts
   * a new bucket. `batchSizes` is one size, or one for each bucket.
   */
  bucketBySequenceLength(
    lengthOf: OfElement<T, Integer>,
    boundaries: readonly number[],
    batchSizes: Sizes,
    options?: BucketOptions,
  ): Dataset<T>;
  bucketBySequenceLength(
    lengthOf: (...parts: Spread<T>) => Integer,
    boundaries: readonly number[],
    batchSizes: Sizes,
    options?: BucketOptions,
  ): Dataset<T>;
  bucketBySequenceLength(
    lengthOf: Callback,
    boundaries: readonly number[],
    batchSizes: Sizes,
    options: BucketOptions = {},
  ): Dataset<T> {
    return new Dataset(bucketBySequenceLength(this.#pipeline, { lengthOf, boundaries, batchSizes }, options));
  }

  /**
   * Sliding windows. Each tensor of an element becomes a dataset of its `size` values in the window.
   *
   * @example
   * ```ts
   * using runs = tf.Dataset.range(4).window(3, { shift: 1, dropRemainder: true }).flatMap((run) => run.batch(3));
   * runs.toArray(); // [[0n, 1n, 2n], [1n, 2n, 3n]]
   * ```
   */
  window(size: number, options: WindowOptions = {}): Dataset<Windows<T>> {
    return new Dataset(window(this.#pipeline, size, options, (pipeline) => new Dataset(pipeline)));
  }

  /** Pairs each element with its position, as `[index, element]`. */
  enumerate(options: EnumerateOptions = {}): Dataset<[Tensor<"int64">, T]> {
    return new Dataset(enumerate(this.#pipeline, options));
  }

  /** Folds the elements into one value, which is the caller's. `f` is traced, and gives the next state. */
  reduce<S extends NonNullable<unknown> | []>(
    initial: S,
    f: (state: ElementFrom<S>, element: T) => unknown,
    ...extra: []
  ): ElementFrom<S> & Disposable {
    refuseStray("run Dataset.reduce", [initial, f], extra);
    return reduce(this.#pipeline, initial, f) as never;
  }

  /** Splits each element along its first axis. */
  unbatch(): Dataset<T> {
    return new Dataset(unbatch(this.#pipeline));
  }

  /** Draws each element from a buffer of the next `bufferSize`, in a new order on each pass. */
  shuffle(bufferSize: number, options: ShuffleOptions = {}): Dataset<T> {
    return new Dataset(shuffle(this.#pipeline, bufferSize, options));
  }

  /** Makes `count` passes, by default without end. */
  repeat(count: number = Infinity, ...extra: []): Dataset<T> {
    refuseStray("run Dataset.repeat", [count], extra);
    return new Dataset(repeat(this.#pipeline, count));
  }

  /** The first `count` elements. */
  take(count: number, ...extra: []): Dataset<T> {
    refuseStray("run Dataset.take", [count], extra);
    return new Dataset(take(this.#pipeline, count));
  }

  /** All but the first `count` elements. */
  skip(count: number, ...extra: []): Dataset<T> {
    refuseStray("run Dataset.skip", [count], extra);
    return new Dataset(skip(this.#pipeline, count));
  }

  /** One in every `count` elements, starting with the one at `index`. */
  shard(count: number, index: number, ...extra: []): Dataset<T> {
    refuseStray("run Dataset.shard", [count, index], extra);
    return new Dataset(shard(this.#pipeline, count, index));
  }

  /** Its elements, then those of `other`, which have the same structure and dtypes. */
  concatenate(other: Dataset<T>, ...extra: []): Dataset<T> {
    refuseStray("run Dataset.concatenate", [other], extra);
    return new Dataset(
      concatenate(this.#pipeline, Dataset.#pipelineOf(other, "concatenate: the other must be")),
    );
  }

  /** Keeps the elements of the first whole pass for later ones: in memory, or in files with this prefix. */
  cache(path?: string, ...extra: []): Dataset<T> {
    refuseStray("run Dataset.cache", [path], extra);
    return new Dataset(cache(this.#pipeline, path));
  }

  /** Computes elements ahead, on another thread. By default TensorFlow tunes how many. */
  prefetch(bufferSize?: number, ...extra: []): Dataset<T> {
    refuseStray("run Dataset.prefetch", [bufferSize], extra);
    return new Dataset(prefetch(this.#pipeline, bufferSize));
  }

  /** The JS values of every element. It leaves nothing to dispose; `[...dataset]` gives the tensors. */
  toArray(): ElementValues<T>[] {
    if (this.cardinality() === Infinity)
      throw invalid("Cannot read a dataset into an array: it is endless. Use take first");
    return valuesOf(this) as ElementValues<T>[];
  }

  /** Starts a pass. The innermost `tidy`, if there is one, owns each element. */
  [Symbol.iterator](): IterableIterator<T & Disposable> & Disposable {
    return iterate(this.#pipeline);
  }

  /** Starts a pass that waits for each element off the JS thread. */
  [Symbol.asyncIterator](): AsyncIterableIterator<T & Disposable> & AsyncDisposable {
    return iterateAsync(this.#pipeline);
  }

  /** Datasets made from it, and passes in progress, keep what they need. */
  dispose(): void {
    this.#held.dispose();
  }

  [Symbol.dispose](): void {
    this.dispose();
  }

  toString(): string {
    return `Dataset<${this.#stage.layout}>`;
  }

  [INSPECT](): string {
    return this.toString();
  }
}
