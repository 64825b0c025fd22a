import { raw } from "../../ops/raw.ts";
import { Operand } from "../../tensor/operand.ts";
import { tidy } from "../../tensor/scope.ts";
import type { RaggedTensor } from "../composite/ragged_tensor.ts";
import { isInteger } from "../operands.ts";
import type { Data, DType, FloatDType, InexactDType, NumericDType, RealDType, Tensor } from "../types.ts";
import { elementwise, type SparseUnary, type Unary, zeroKeeping } from "./elementwise.ts";

/** The inverse cosine. */
export const acos: Unary<InexactDType> = elementwise("math.acos", raw.Acos);
/** The inverse hyperbolic cosine. */
export const acosh: Unary<InexactDType> = elementwise("math.acosh", raw.Acosh);
/** The inverse sine. */
export const asin: SparseUnary<InexactDType> = zeroKeeping("math.asin", raw.Asin);
/** The inverse hyperbolic sine. */
export const asinh: SparseUnary<InexactDType> = zeroKeeping("math.asinh", raw.Asinh);
/** The inverse tangent. */
export const atan: SparseUnary<InexactDType> = zeroKeeping("math.atan", raw.Atan);
/** The inverse hyperbolic tangent. */
export const atanh: SparseUnary<InexactDType> = zeroKeeping("math.atanh", raw.Atanh);
/** Rounds up. */
export const ceil: SparseUnary<FloatDType> = zeroKeeping("math.ceil", raw.Ceil);
/** The cosine. */
export const cos: Unary<InexactDType> = elementwise("math.cos", raw.Cos);
/** The hyperbolic cosine. */
export const cosh: Unary<InexactDType> = elementwise("math.cosh", raw.Cosh);
/** The derivative of `lgamma`. */
export const digamma: Unary<FloatDType> = elementwise("math.digamma", raw.Digamma);
/** The error function. */
export const erf: SparseUnary<FloatDType> = zeroKeeping("math.erf", raw.Erf);
/** `1 - erf(x)`, accurate for large `x`. */
export const erfc: Unary<FloatDType> = elementwise("math.erfc", raw.Erfc);
/** The inverse of `erf`. */
export const erfinv: SparseUnary<FloatDType> = zeroKeeping("math.erfinv", raw.Erfinv);
/** `e ** x`. */
export const exp: Unary<InexactDType> = elementwise("math.exp", raw.Exp);
/** `exp(x) - 1`, accurate near zero. */
export const expm1: SparseUnary<InexactDType> = zeroKeeping("math.expm1", raw.Expm1);
/** Rounds down. */
export const floor: SparseUnary<FloatDType> = zeroKeeping("math.floor", raw.Floor);
/** The logarithm of the gamma function's magnitude. */
export const lgamma: Unary<FloatDType> = elementwise("math.lgamma", raw.Lgamma);
/** The natural logarithm. */
export const log: Unary<InexactDType> = elementwise("math.log", raw.Log);
/** `log(1 + x)`, accurate near zero. */
export const log1p: SparseUnary<InexactDType> = zeroKeeping("math.log1p", raw.Log1p);
/** `-x`. */
export const negative: SparseUnary<NumericDType> = zeroKeeping("math.negative", raw.Neg);
/** `1 / x`. */
export const reciprocal: Unary<NumericDType> = elementwise("math.reciprocal", raw.Reciprocal);
/** `1 / sqrt(x)`. */
export const rsqrt: Unary<InexactDType> = elementwise("math.rsqrt", raw.Rsqrt);
/** `1 / (1 + exp(-x))`. */
export const sigmoid: Unary<InexactDType> = elementwise("math.sigmoid", raw.Sigmoid);
/** -1, 0 or 1. For a complex number, `x / abs(x)`. */
export const sign: SparseUnary<NumericDType> = zeroKeeping("math.sign", raw.Sign);
/** The sine. */
export const sin: SparseUnary<InexactDType> = zeroKeeping("math.sin", raw.Sin);
/** The hyperbolic sine. */
export const sinh: SparseUnary<InexactDType> = zeroKeeping("math.sinh", raw.Sinh);
/** The square root. */
export const sqrt: SparseUnary<InexactDType> = zeroKeeping("math.sqrt", raw.Sqrt);
/** `x * x`. */
export const square: SparseUnary<NumericDType> = zeroKeeping("math.square", raw.Square);
/** The tangent. */
export const tan: SparseUnary<InexactDType> = zeroKeeping("math.tan", raw.Tan);
/** The hyperbolic tangent. */
export const tanh: SparseUnary<InexactDType> = zeroKeeping("math.tanh", raw.Tanh);

/** Rounds to the nearest integer, and a half to the even one. */
export const round: SparseUnary<RealDType> = zeroKeeping("math.round", (x) =>
  x instanceof Operand && isInteger(x.dtype) ? raw.Identity(x) : raw.Round(x),
);
/** `log(sigmoid(x))`, computed without overflow. */
export const logSigmoid: Unary<FloatDType> = elementwise("math.logSigmoid", (x) =>
  tidy(() => raw.Neg(raw.Softplus(raw.Neg(x)))),
);
/** `1 / x`, but 0 where `x` is 0. */
export const reciprocalNoNan: SparseUnary<InexactDType> = zeroKeeping("math.reciprocalNoNan", (x) =>
  raw.DivNoNan(1, x),
);

type Test<Allowed extends DType = FloatDType> = ((x: RaggedTensor) => RaggedTensor<"bool">) &
  ((x: Data<Allowed>) => Tensor<"bool">);

/** Whether each is neither infinite nor NaN. */
const finite: Test = elementwise("math.isFinite", raw.IsFinite);

export { finite as isFinite };

/** Whether each is infinite. */
export const isInf: Test = elementwise("math.isInf", raw.IsInf);
/** Whether each is NaN. */
export const isNan: Test = elementwise("math.isNan", raw.IsNan);
/** `!x`. */
export const logicalNot: Test<"bool"> = elementwise("math.logicalNot", raw.LogicalNot);
