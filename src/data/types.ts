/** The options and element types of `Dataset`. */
import type { DType } from "../../meta/dtypes.ts";
import type { PartialShape } from "../../meta/op_def.ts";
import type { RaggedTensor } from "../library/composite/ragged_tensor.ts";
import type { SparseTensor } from "../library/composite/sparse_tensor.ts";
import type { Composite, CompositeSpec } from "../tensor/composite.ts";
import type { Operand } from "../tensor/operand.ts";
import type { Structure } from "../tensor/structure.ts";
import type { Tensor } from "../tensor/tensor.ts";
import type { NaturalDType } from "../tensor/values.ts";

/** The options of `map` and `filter`. */
export interface ParallelOptions {
  /** How many elements to work on at once. By default TensorFlow tunes it. */
  numParallelCalls?: number;
  /** `false` lets an element that is ready overtake one that is not. */
  deterministic?: boolean;
}

/** The options of `interleave`, which reads from one dataset at a time unless `numParallelCalls` is given. */
export interface InterleaveOptions extends ParallelOptions {
  /** How many datasets take turns. By default 4. */
  cycleLength?: number;
  /** How many elements each gives in its turn. By default 1. */
  blockLength?: number;
}

/** The options of `batch`. */
export interface BatchOptions {
  /** Leaves out a last batch that is short. */
  dropRemainder?: boolean;
}

/** The options of `paddedBatch`. */
export interface PaddedBatchOptions extends BatchOptions {
  /** A shape for each component, nested as the element is. A size of `null` or -1 is the batch's longest. */
  paddedShapes?: Structure<number | null>;
  /** One value, or one for each component. By default 0, `""` or `false`. */
  paddingValues?: Structure<number | bigint | boolean | string | Operand>;
}

/** The options of `raggedBatch`. */
export interface RaggedBatchOptions extends BatchOptions {
  /** By default int64. */
  rowSplitsDtype?: "int32" | "int64";
}

/** The options of `bucketBySequenceLength`. */
export interface BucketOptions extends PaddedBatchOptions {
  /** Pads each batch to the longest length that its bucket takes, so that there are few shapes. */
  padToBucketBoundary?: boolean;
  /** Stacks the elements as they are, as sparse and ragged ones need. */
  noPadding?: boolean;
}

/** The options of `window`. */
export interface WindowOptions extends BatchOptions {
  /** How far each window starts from the one before. By default its size. */
  shift?: number;
  /** The distance between a window's elements. By default 1. */
  stride?: number;
}

/** The options of `enumerate`. */
export interface EnumerateOptions {
  /** The first index. By default 0. */
  start?: number | bigint;
}

/** The options of `shuffle`. */
export interface ShuffleOptions {
  /** Makes the orders repeatable. Without it they follow `setRandomSeed`. */
  seed?: number;
  /** `false` gives every pass the same order. */
  reshuffleEachIteration?: boolean;
}

/** The options of `fromRecords` and `fromTextLines`. */
export interface DatasetFileOptions {
  /** By default it is detected. */
  compression?: "none" | "gzip" | "zlib";
}

/** The options of `listFiles`. */
export interface ListFilesOptions {
  /** Gives the paths in a new order on each pass, and not sorted. A `seed` implies it. */
  shuffle?: boolean;
  seed?: number;
}

type Scalar = number | bigint | boolean | string;
type Values = Scalar | readonly Values[];

/** The element that tensors and JS values, however nested, become. */
export type ElementFrom<V> =
  V extends Operand<infer D>
    ? Tensor<D>
    : V extends Composite
      ? V
      : V extends readonly [Values, Values, ...Values[]]
        ? V[number] extends V[0]
          ? Tensor<NaturalDType<V>>
          : { -readonly [K in keyof V]: ElementFrom<V[K]> }
        : V extends Values | ArrayBufferView
          ? Tensor<NaturalDType<V>>
          : { -readonly [K in keyof V]: ElementFrom<V[K]> };

/** The element that a nested `{ dtype, shape }` describes. */
export type ElementFromSpec<S> = S extends { readonly dtype: infer D extends DType }
  ? S extends { readonly kind: "sparse" }
    ? SparseTensor<D>
    : S extends { readonly kind: "ragged" }
      ? RaggedTensor<D>
      : Tensor<D>
  : { -readonly [K in keyof S]: ElementFromSpec<S[K]> };

/** An element's structure, with the dtype and shape of each tensor. An unknown size is -1. */
export type ElementSpec<T> =
  T extends Tensor<infer D>
    ? { readonly dtype: D; readonly shape: PartialShape }
    : T extends Composite
      ? CompositeSpec
      : T extends Leaf
        ? { readonly kind: "dataset"; readonly dtype: DType; readonly shape: PartialShape }
        : { [K in keyof T]: ElementSpec<T[K]> };

/** A tensor, a composite, or a window. */
export type Leaf = { toArray(): unknown };

/** What `raggedBatch` makes of an element. Which tensors become ragged depends on their shapes. */
export type RaggedBatch<T> =
  T extends Tensor<infer D>
    ? Tensor<D> | RaggedTensor<D>
    : T extends Leaf
      ? T
      : { [K in keyof T]: RaggedBatch<T[K]> };

/**
 * A function of one element. TypeScript types a callback's parameters from the first overload alone, so this
 * also types those of a function that takes the parts, which the next overload then accepts. The generic
 * signature keeps the parts from a function of one parameter.
 */
export type OfElement<T, R> = ((element: T) => R) | { <_>(only: never): never; (...parts: Spread<T>): R };

/** The parameters of a function that has an array element spread over them. */
export type Spread<T> = T extends readonly unknown[] ? T : never;

/** An element's structure, with the JS values of each tensor. */
export type ElementValues<T> = T extends Leaf
  ? ReturnType<T["toArray"]>
  : { [K in keyof T]: ElementValues<T[K]> };

/** Paths or globs, or a path inside `interleave`. */
export type Files = string | readonly string[] | Operand;
export type Integer = number | bigint | Operand;
export type Iterables<V> = Iterable<V> | AsyncIterable<V> | (() => Iterable<V> | AsyncIterable<V>);
export type Sizes = number | readonly number[];
