/** The types of the chainable methods. `library/methods.ts` has their bodies. */
import type { ComplexDType, DType, FloatDType, IntDType } from "../../meta/dtypes.ts";
import type { Tensor } from "../tensor/tensor.ts";
import type { Arg, Marked, MayBe } from "./arg_types.ts";
import type { List, Outputs } from "./types.ts";

type Numeric = Exclude<DType, "bool" | "string" | "resource" | "variant">;
type Real = Exclude<Numeric, ComplexDType>;
type Inexact = FloatDType | ComplexDType;
type Index = "int32" | "int64";
type Indices = Arg<Index>;
type Magnitude<D extends DType> = D extends "complex64" ? "float32" : D extends "complex128" ? "float64" : D;

/** Options of `sum` and the other reductions. */
export interface ReduceOptions {
  /** Leaves each reduced axis in place, with size 1. */
  keepDims?: boolean;
}

/** Options of `matMul`. */
export interface MatMulOptions {
  /** Swaps the last two axes of the left operand first. */
  transposeA?: boolean;
  /** Swaps the last two axes of the right operand first. */
  transposeB?: boolean;
}

/** Options of `cumsum`. */
export interface CumsumOptions {
  /** Leaves each element out of its own sum. */
  exclusive?: boolean;
  /** Sums from the end. */
  reverse?: boolean;
}

/** Options of `sort` and `argsort`. */
export interface SortOptions {
  /** By default the last. */
  axis?: number;
  /** By default "ASCENDING". */
  direction?: "ASCENDING" | "DESCENDING";
}

/** Options of `pad`. */
export interface PadOptions {
  /** By default "CONSTANT". */
  mode?: "CONSTANT" | "REFLECT" | "SYMMETRIC" | "constant" | "reflect" | "symmetric";
  /** By default zero. */
  constantValues?: Arg | null;
}

/** Options of `norm`. */
export interface NormOptions {
  /** By default "euclidean". For vectors, any positive number or `Infinity`; for matrices, "fro", 1, 2 or `Infinity`. */
  ord?: "euclidean" | "fro" | number;
  /** One axis for vectors, or two for matrices. By default, all the elements are one vector. */
  axis?: number | readonly number[] | null;
  /** Leaves each reduced axis in place, with size 1. */
  keepdims?: boolean | null;
}

/** What `topK` gives. */
export type TopK<D extends DType, I extends DType = "int32"> = Outputs<
  [Tensor<D>, Tensor<I>],
  { values: Tensor<D>; indices: Tensor<I> }
>;

/** The everyday ops, as methods of tensors and variables. Those of two operands broadcast. */
export interface Methods<D extends DType> extends Marked<D> {
  /** `x + y`. Strings are joined. */
  add(this: MayBe<Numeric | "string">, y: Arg<Numeric | "string", D>): Tensor<D>;
  /** `x - y`. */
  sub(this: MayBe<Numeric>, y: Arg<Numeric, D>): Tensor<D>;
  /** `x * y`. */
  mul(this: MayBe<Numeric>, y: Arg<Numeric, D>): Tensor<D>;
  /** `x / y`. Integers stay integers, rounded toward zero. */
  div(this: MayBe<Numeric>, y: Arg<Numeric, D>): Tensor<D>;
  /** `x / y`, rounded down. */
  floorDiv(this: MayBe<Real>, y: Arg<Real, D>): Tensor<D>;
  /** The remainder of `floorDiv`, which has the sign of `y`. */
  mod(this: MayBe<Real>, y: Arg<Real, D>): Tensor<D>;
  /** `x ** y`. */
  pow(this: MayBe<Numeric>, y: Arg<Numeric, D>): Tensor<D>;
  /** The greater of each pair. */
  maximum(this: MayBe<Real>, y: Arg<Real, D>): Tensor<D>;
  /** The lesser of each pair. */
  minimum(this: MayBe<Real>, y: Arg<Real, D>): Tensor<D>;

  /** `-x`. */
  neg(this: MayBe<Numeric>): Tensor<D>;
  /** The absolute value, which is real for a complex tensor. */
  abs(this: MayBe<Numeric>): Tensor<Magnitude<D>>;
  /** -1, 0 or 1. */
  sign(this: MayBe<Numeric>): Tensor<D>;
  /** `x * x`. */
  square(this: MayBe<Numeric>): Tensor<D>;
  /** The square root. */
  sqrt(this: MayBe<Inexact>): Tensor<D>;
  /** `1 / sqrt(x)`. */
  rsqrt(this: MayBe<Inexact>): Tensor<D>;
  /** `e ** x`. */
  exp(this: MayBe<Inexact>): Tensor<D>;
  /** The natural logarithm. */
  log(this: MayBe<Inexact>): Tensor<D>;
  /** `log(1 + x)`, accurate near zero. */
  log1p(this: MayBe<Inexact>): Tensor<D>;
  /** The sine. */
  sin(this: MayBe<Inexact>): Tensor<D>;
  /** The cosine. */
  cos(this: MayBe<Inexact>): Tensor<D>;
  /** The tangent. */
  tan(this: MayBe<Inexact>): Tensor<D>;
  /** The hyperbolic tangent. */
  tanh(this: MayBe<Inexact>): Tensor<D>;
  /** `1 / (1 + exp(-x))`. */
  sigmoid(this: MayBe<Inexact>): Tensor<D>;
  /** `max(x, 0)`. */
  relu(this: MayBe<Real>): Tensor<D>;
  /** Rounds down. */
  floor(this: MayBe<FloatDType>): Tensor<D>;
  /** Rounds up. */
  ceil(this: MayBe<FloatDType>): Tensor<D>;
  /** Rounds to the nearest integer, and a half to the even one. */
  round(this: MayBe<Real>): Tensor<D>;
  /** `exp(x)`, scaled to sum to 1 along an axis: by default the last. */
  softmax(this: MayBe<FloatDType>, axis?: number): Tensor<D>;
  /** The logarithm of `softmax`, computed without overflow. */
  logSoftmax(this: MayBe<FloatDType>, axis?: number): Tensor<D>;
  /** Limits each element to the range from `min` to `max`. */
  clip(this: MayBe<Real>, min: Arg<Real, D>, max: Arg<Real, D>): Tensor<D>;

  /** `x == y`. */
  equal(y: Arg<DType, D>): Tensor<"bool">;
  /** `x != y`. */
  notEqual(y: Arg<DType, D>): Tensor<"bool">;
  /** `x < y`. */
  less(this: MayBe<Real>, y: Arg<Real, D>): Tensor<"bool">;
  /** `x <= y`. */
  lessEqual(this: MayBe<Real>, y: Arg<Real, D>): Tensor<"bool">;
  /** `x > y`. */
  greater(this: MayBe<Real>, y: Arg<Real, D>): Tensor<"bool">;
  /** `x >= y`. */
  greaterEqual(this: MayBe<Real>, y: Arg<Real, D>): Tensor<"bool">;
  /** `x && y`. */
  logicalAnd(this: MayBe<"bool">, y: Arg<"bool">): Tensor<"bool">;
  /** `x || y`. */
  logicalOr(this: MayBe<"bool">, y: Arg<"bool">): Tensor<"bool">;
  /** True where exactly one is. */
  logicalXor(this: MayBe<"bool">, y: Arg<"bool">): Tensor<"bool">;
  /** `!x`. */
  logicalNot(this: MayBe<"bool">): Tensor<"bool">;
  /** This tensor where `condition` holds, and `otherwise` elsewhere. */
  where(condition: Arg<"bool">, otherwise: Arg<DType, D>): Tensor<D>;

  /** The matrix product over the last two axes. Any axes before them are batches. */
  matMul(this: MayBe<Numeric>, y: Arg<Numeric, D>, options?: MatMulOptions): Tensor<D>;
  /** The sum along some axes: by default all. */
  sum(this: MayBe<Numeric>, axis?: Indices | null, options?: ReduceOptions): Tensor<D>;
  /** The mean along some axes: by default all. */
  mean(this: MayBe<Numeric>, axis?: Indices | null, options?: ReduceOptions): Tensor<D>;
  /** The product along some axes: by default all. */
  prod(this: MayBe<Numeric>, axis?: Indices | null, options?: ReduceOptions): Tensor<D>;
  /** The greatest element along some axes: by default all. */
  max(this: MayBe<Real>, axis?: Indices | null, options?: ReduceOptions): Tensor<D>;
  /** The least element along some axes: by default all. */
  min(this: MayBe<Real>, axis?: Indices | null, options?: ReduceOptions): Tensor<D>;
  /** Whether all are true along some axes: by default all. */
  all(this: MayBe<"bool">, axis?: Indices | null, options?: ReduceOptions): Tensor<"bool">;
  /** Whether any is true along some axes: by default all. */
  any(this: MayBe<"bool">, axis?: Indices | null, options?: ReduceOptions): Tensor<"bool">;
  /** The mean squared distance from the mean, along some axes: by default all. */
  variance(this: MayBe<Inexact>, axis?: Indices | null, options?: ReduceOptions): Tensor<Magnitude<D>>;
  /** The square root of `variance`. */
  std(this: MayBe<Inexact>, axis?: Indices | null, options?: ReduceOptions): Tensor<Magnitude<D>>;
  /** `log(sum(exp(x)))` along some axes, by default all, computed without overflow. */
  logSumExp(this: MayBe<FloatDType>, axis?: Indices | null, options?: ReduceOptions): Tensor<D>;
  /** The norm of all the elements, of the vectors along one axis, or of the matrices along two. */
  norm(this: MayBe<Inexact>, options?: NormOptions): Tensor<D | Magnitude<D>>;
  /** The `k` greatest along the last axis, by default one, with their indices. */
  topK(this: MayBe<Real>, k?: Indices, options?: { sorted?: boolean }): TopK<D>;
  /** Sorts along an axis: by default the last, rising. */
  sort(this: MayBe<Real>, options?: SortOptions): Tensor<D>;
  /** The indices that `sort` would take. */
  argSort(this: MayBe<Real>, options?: SortOptions): Tensor<"int32">;
  /** A row of `depth` for each index, which is 1 at that index alone. */
  oneHot<To extends DType = "float32">(
    this: MayBe<IntDType>,
    depth: Indices,
    options?: { onValue?: Arg<To>; offValue?: Arg<To>; axis?: number; dtype?: To },
  ): Tensor<To>;
  /** The index of the greatest element along an axis: by default 0. */
  argMax(this: MayBe<Real | "bool">, axis?: number): Tensor<"int64">;
  /** The index of the least element along an axis: by default 0. */
  argMin(this: MayBe<Real | "bool">, axis?: number): Tensor<"int64">;
  /** Running sums along an axis: by default 0. */
  cumsum(this: MayBe<Numeric>, axis?: number, options?: CumsumOptions): Tensor<D>;

  /** The size of an axis: a number where it is known, and else, while tracing, a scalar int32 tensor, which ops cast as they would the number. */
  dim(axis: number): number | Tensor;
  /** The same elements in another shape. One size may be -1. */
  reshape(shape: Indices): Tensor<D>;
  /** The elements along one axis. */
  flatten(): Tensor<D>;
  /** Puts the axes in the order given: by default reversed. */
  transpose(order?: Indices): Tensor<D>;
  /** Inserts an axis of size 1: by default first. */
  expandDims(axis?: number): Tensor<D>;
  /** Removes axes of size 1: by default all of them. */
  squeeze(axis?: number | readonly number[]): Tensor<D>;
  /** Repeats the tensor so many times along each axis. */
  tile(multiples: Indices): Tensor<D>;
  /** Broadcasts to a shape. */
  broadcastTo(shape: Indices): Tensor<D>;
  /** Adds so many places before and after each axis. */
  pad(paddings: Indices, options?: PadOptions): Tensor<D>;
  /** Reverses the order along some axes. */
  reverse(axis: Indices): Tensor<D>;
  /** The slices at `indices` along an axis: by default the first after the `batchDims` that the two share. */
  gather(indices: Indices, axis?: number, options?: { batchDims?: number }): Tensor<D>;
  /** Joins one tensor, or an array with one per element, to this along an axis: by default 0. */
  concat(others: MayBe<DType, D> | readonly Arg<DType, D>[], axis?: number): Tensor<D>;
  /** Cuts into so many equal parts, or parts of these sizes, along an axis: by default 0. */
  split<const Parts extends number | readonly number[]>(
    parts: Parts,
    axis?: number,
  ): List<D, Parts extends readonly number[] ? Parts["length"] : Parts>;
  /** The slices along an axis, by default 0, whose size must be known. */
  unstack(axis?: number): List<D>;
  /**
   * Indexes as Python does, with integers, `start:stop:step`, `...` and `None`.
   *
   * @example
   * ```ts
   * tf.tensor([[1, 2], [3, 4]]).slice("1:, ::-1").toArray(); // [[4, 3]]
   * ```
   */
  slice(spec: string): Tensor<D>;
  /** As the tag of a template, it takes scalar tensors too, such as those from `dim`. */
  slice(spec: TemplateStringsArray, ...bounds: (number | MayBe<Index>)[]): Tensor<D>;
  /** The block that starts at `begin`, with these sizes. A size of -1 runs to the end. */
  slice(begin: Indices, size: Indices): Tensor<D>;
  /** A copy with `value`, which broadcasts, in the place of `slice(spec)`. */
  withSlice(spec: string, value: Arg<DType, D>): Tensor<D>;

  /** Converts each element to another dtype. */
  cast<To extends DType>(dtype: To): Tensor<To>;
  /** Reads the same bytes as another dtype. */
  bitcast<To extends DType>(dtype: To): Tensor<To>;
}
