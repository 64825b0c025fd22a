/** The types that the library's signatures are made of. */
import type { ComplexDType, DType, FloatDType } from "../../meta/dtypes.ts";
import type { Input } from "../ops/types.ts";
import type { Operand } from "../tensor/operand.ts";
import type { Tensor } from "../tensor/tensor.ts";

export type { ComplexDType, DType, FloatDType, Input, Tensor };

export type NumericDType = Exclude<DType, "bool" | "string" | "resource" | "variant">;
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

/** A function of one tensor that keeps its dtype. Plain numbers are float32. */
export type Unary = <D extends DType = "float32">(x: Input<D>) => Tensor<D>;
/** A function of two tensors of one dtype, which it keeps. */
export type Binary = <D extends DType = "float32">(x: Input<D>, y: Input<D>) => Tensor<D>;
