/** The types that the library's signatures are made of. */

import type { ComplexDType, DType, FloatDType, IntDType } from "../../meta/dtypes.ts";
import type { Arg, DTypeOf, Resolve } from "../ops/arg_types.ts";
import type { Input } from "../ops/types.ts";
import type { Operand } from "../tensor/operand.ts";
import type { Tensor } from "../tensor/tensor.ts";

export type { Arg, ComplexDType, DType, DTypeOf, FloatDType, Input, Tensor };

export type NumericDType = Exclude<DType, "bool" | "string" | "resource" | "variant">;
export type RealDType = Exclude<NumericDType, ComplexDType>;
export type InexactDType = FloatDType | ComplexDType;
export type IndexDType = "int32" | "int64";

/** The dtype of a complex number's parts. Any other is its own. */
export type RealOf<D extends DType> = D extends "complex64"
  ? "float32"
  : D extends "complex128"
    ? "float64"
    : D;

/** One size, count or axis: a number, or a scalar tensor such as `x.dim(0)`. */
export type Size = number | bigint | Operand;
/** A shape or a list of axes: an array of sizes, or a vector. */
export type Sizes = readonly Size[] | Int32Array | BigInt64Array | Operand;

/** Several results, which `using` frees together. */
export type Results<Tuple extends readonly unknown[]> = Tuple & Disposable;

/** An operand of one of these dtypes, or JS values that can be. Arrays may hold tensors. */
export type Data<Allowed extends DType = DType> = Arg<Allowed> | (DType extends Allowed ? Input : never);
/** Indices, labels or ids. Plain numbers are int32. */
export type Indices = Arg<IntDType>;
/** A tensor of the dtype that these arguments share. */
export type Like<X, Y = X> = Tensor<Resolve<[X, Y]>>;
/** A tensor of the dtype of the parts of `X`, if that is complex, and else of its own. */
export type RealLike<X> = Tensor<RealOf<Resolve<[X]>>>;

/** A function of one tensor that keeps its dtype. Plain numbers are float32. */
export type Unary<Allowed extends DType = DType> = <X extends Data<Allowed>>(x: X) => Like<X>;
/** A function of two tensors of one dtype, which it keeps. */
export type Binary<Allowed extends DType = DType> = <
  X extends Data<Allowed>,
  Y extends Arg<Allowed, DTypeOf<X>>,
>(
  x: X,
  y: Y,
) => Like<X, Y>;

/** The dtype of a true division. */
export type Quotient<D extends DType> = D extends InexactDType
  ? D
  : D extends `${string}int${8 | 16}`
    ? "float32"
    : "float64";
