import { raw } from "../../ops/raw.ts";
import { Operand } from "../../tensor/operand.ts";
import { tidy } from "../../tensor/scope.ts";
import { isInteger } from "../operands.ts";
import type { Data, FloatDType, InexactDType, NumericDType, RealDType, Tensor, Unary } from "../types.ts";
import { elementwise } from "./elementwise.ts";

/** The inverse cosine. */
export const acos: Unary<InexactDType> = elementwise("math.acos", raw.Acos);
/** The inverse hyperbolic cosine. */
export const acosh: Unary<InexactDType> = elementwise("math.acosh", raw.Acosh);
/** The inverse sine. */
export const asin: Unary<InexactDType> = elementwise("math.asin", raw.Asin);
/** The inverse hyperbolic sine. */
export const asinh: Unary<InexactDType> = elementwise("math.asinh", raw.Asinh);
/** The inverse tangent. */
export const atan: Unary<InexactDType> = elementwise("math.atan", raw.Atan);
/** The inverse hyperbolic tangent. */
export const atanh: Unary<InexactDType> = elementwise("math.atanh", raw.Atanh);
/** Rounds up. */
export const ceil: Unary<FloatDType> = elementwise("math.ceil", raw.Ceil);
/** The cosine. */
export const cos: Unary<InexactDType> = elementwise("math.cos", raw.Cos);
/** The hyperbolic cosine. */
export const cosh: Unary<InexactDType> = elementwise("math.cosh", raw.Cosh);
/** The derivative of `lgamma`. */
export const digamma: Unary<FloatDType> = elementwise("math.digamma", raw.Digamma);
/** The error function. */
export const erf: Unary<FloatDType> = elementwise("math.erf", raw.Erf);
/** `1 - erf(x)`, accurate for large `x`. */
export const erfc: Unary<FloatDType> = elementwise("math.erfc", raw.Erfc);
/** The inverse of `erf`. */
export const erfinv: Unary<FloatDType> = elementwise("math.erfinv", raw.Erfinv);
/** `e ** x`. */
export const exp: Unary<InexactDType> = elementwise("math.exp", raw.Exp);
/** `exp(x) - 1`, accurate near zero. */
export const expm1: Unary<InexactDType> = elementwise("math.expm1", raw.Expm1);
/** Rounds down. */
export const floor: Unary<FloatDType> = elementwise("math.floor", raw.Floor);
/** The logarithm of the gamma function's magnitude. */
export const lgamma: Unary<FloatDType> = elementwise("math.lgamma", raw.Lgamma);
/** The natural logarithm. */
export const log: Unary<InexactDType> = elementwise("math.log", raw.Log);
/** `log(1 + x)`, accurate near zero. */
export const log1p: Unary<InexactDType> = elementwise("math.log1p", raw.Log1p);
/** `-x`. */
export const negative: Unary<NumericDType> = elementwise("math.negative", raw.Neg);
/** `1 / x`. */
export const reciprocal: Unary<NumericDType> = elementwise("math.reciprocal", raw.Reciprocal);
/** `1 / sqrt(x)`. */
export const rsqrt: Unary<InexactDType> = elementwise("math.rsqrt", raw.Rsqrt);
/** `1 / (1 + exp(-x))`. */
export const sigmoid: Unary<InexactDType> = elementwise("math.sigmoid", raw.Sigmoid);
/** -1, 0 or 1. For a complex number, `x / abs(x)`. */
export const sign: Unary<NumericDType> = elementwise("math.sign", raw.Sign);
/** The sine. */
export const sin: Unary<InexactDType> = elementwise("math.sin", raw.Sin);
/** The hyperbolic sine. */
export const sinh: Unary<InexactDType> = elementwise("math.sinh", raw.Sinh);
/** The square root. */
export const sqrt: Unary<InexactDType> = elementwise("math.sqrt", raw.Sqrt);
/** `x * x`. */
export const square: Unary<NumericDType> = elementwise("math.square", raw.Square);
/** The tangent. */
export const tan: Unary<InexactDType> = elementwise("math.tan", raw.Tan);
/** The hyperbolic tangent. */
export const tanh: Unary<InexactDType> = elementwise("math.tanh", raw.Tanh);

/** Rounds to the nearest integer, and a half to the even one. */
export const round: Unary<RealDType> = elementwise("math.round", (x) =>
  x instanceof Operand && isInteger(x.dtype) ? raw.Identity(x) : raw.Round(x),
);
/** `log(sigmoid(x))`, computed without overflow. */
export const logSigmoid: Unary<FloatDType> = elementwise("math.logSigmoid", (x) =>
  tidy(() => raw.Neg(raw.Softplus(raw.Neg(x)))),
);
/** `1 / x`, but 0 where `x` is 0. */
export const reciprocalNoNan: Unary<InexactDType> = elementwise("math.reciprocalNoNan", (x) =>
  raw.DivNoNan(1, x),
);

type Test = (x: Data<FloatDType>) => Tensor<"bool">;

/** Whether each is neither infinite nor NaN. */
const finite: Test = elementwise("math.isFinite", raw.IsFinite);

export { finite as isFinite };

/** Whether each is infinite. */
export const isInf: Test = elementwise("math.isInf", raw.IsInf);
/** Whether each is NaN. */
export const isNan: Test = elementwise("math.isNan", raw.IsNan);
/** `!x`. */
export const logicalNot: (x: Data<"bool">) => Tensor<"bool"> = elementwise("math.logicalNot", raw.LogicalNot);
