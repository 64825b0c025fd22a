/** Functions of each pair of elements. They all broadcast. */

import { DTYPES } from "../../../meta/dtypes.ts";
import { show } from "../../../meta/show.ts";
import { castTo } from "../../ops/cast.ts";
import { raw } from "../../ops/raw.ts";
import { Operand } from "../../tensor/operand.ts";
import { tidy } from "../../tensor/scope.ts";
import { define, oneOp, refuse } from "../define.ts";
import { isInteger, tensorsOf } from "../operands.ts";
import type {
  Arg,
  Data,
  DType,
  DTypeOf,
  FloatDType,
  InexactDType,
  Like,
  NumericDType,
  Quotient,
  RealDType,
  Tensor,
} from "../types.ts";
import { type Binary, elementwise2, type OnRagged } from "./elementwise.ts";

const isText = (x: unknown): boolean =>
  x instanceof Operand ? x.dtype === "string" : Array.isArray(x) ? isText(x[0]) : typeof x === "string";

/** `x + y`. Strings are joined. */
export const add: Binary<NumericDType | "string"> = elementwise2("math.add", (x, y) =>
  isText(x) ? raw.Add(x, y) : raw.AddV2(x, y),
);
/** `x - y`. */
export const subtract: Binary<NumericDType> = elementwise2("math.subtract", raw.Sub);
/** `x * y`. */
export const multiply: Binary<NumericDType> = elementwise2("math.multiply", raw.Mul);
/** `x * y`, but 0 where `y` is 0, even if `x` is infinite or NaN. */
export const multiplyNoNan: Binary<InexactDType> = elementwise2("math.multiplyNoNan", raw.MulNoNan);
/** `x / y`, rounded down. */
export const floordiv: Binary<RealDType> = elementwise2("math.floordiv", raw.FloorDiv);
/** The remainder of `floordiv`, which has the sign of `y`. */
export const floormod: Binary<RealDType> = elementwise2("math.floormod", raw.FloorMod);
/** `x ** y`. */
export const pow: Binary<NumericDType> = elementwise2("math.pow", raw.Pow);
/** The greater of each pair. */
export const maximum: Binary<RealDType> = elementwise2("math.maximum", raw.Maximum);
/** The lesser of each pair. */
export const minimum: Binary<RealDType> = elementwise2("math.minimum", raw.Minimum);
/** `(x - y) ** 2`. */
export const squaredDifference: Binary<NumericDType> = elementwise2(
  "math.squaredDifference",
  raw.SquaredDifference,
);
/** The angle of a point, given its ordinate and then its abscissa. */
export const atan2: Binary<FloatDType> = elementwise2("math.atan2", raw.Atan2);
/** `x * log(y)`, but 0 where `x` is 0. */
export const xlogy: Binary<InexactDType> = elementwise2("math.xlogy", raw.Xlogy);
/** `x * log1p(y)`, but 0 where `x` is 0. */
export const xlog1py: Binary<InexactDType> = elementwise2("math.xlog1py", raw.Xlog1py);

type Division = OnRagged<InexactDType> &
  (<X extends Data<NumericDType>, Y extends Arg<NumericDType, DTypeOf<X>>>(
    x: X,
    y: Y,
  ) => Tensor<Quotient<Like<X, Y>["dtype"]>>);

const division = (name: string, op: typeof raw.RealDiv): Division =>
  elementwise2(name, (x, y) => {
    const given = x instanceof Operand ? x : y;
    if (given instanceof Operand && !isInteger(given.dtype)) return op(x, y);
    return tidy(() => {
      const [a, b] = tensorsOf([x, y]);
      if (!isInteger(a.dtype) || a.dtype !== b.dtype) return op(a, b);
      const dtype = DTYPES[a.dtype].size <= 2 ? "float32" : "float64";
      return op(castTo(a, dtype), castTo(b, dtype));
    });
  });

/** `x / y`. Integers give floats: float32 for those of up to 16 bits, and else float64. */
export const divide: Division = division("math.divide", raw.RealDiv);
/** As `divide`, but 0 where `y` is 0. */
export const divideNoNan: Division = division("math.divideNoNan", raw.DivNoNan);

type Comparison<Allowed extends DType> = OnRagged<"bool"> &
  (<X extends Data<Allowed>>(x: X, y: Arg<Allowed, DTypeOf<X>>) => Tensor<"bool">);

/** `x == y`. */
export const equal: Comparison<DType> = elementwise2("math.equal", raw.Equal);
/** `x != y`. */
export const notEqual: Comparison<DType> = elementwise2("math.notEqual", raw.NotEqual);
/** `x < y`. */
export const less: Comparison<RealDType> = elementwise2("math.less", raw.Less);
/** `x <= y`. */
export const lessEqual: Comparison<RealDType> = elementwise2("math.lessEqual", raw.LessEqual);
/** `x > y`. */
export const greater: Comparison<RealDType> = elementwise2("math.greater", raw.Greater);
/** `x >= y`. */
export const greaterEqual: Comparison<RealDType> = elementwise2("math.greaterEqual", raw.GreaterEqual);
/** `x && y`. */
export const logicalAnd: Comparison<"bool"> = elementwise2("math.logicalAnd", raw.LogicalAnd);
/** `x || y`. */
export const logicalOr: Comparison<"bool"> = elementwise2("math.logicalOr", raw.LogicalOr);
/** True where exactly one is. */
export const logicalXor: Comparison<"bool"> = elementwise2("math.logicalXor", (x, y) =>
  raw.NotEqual(x, y, { T: "bool" }),
);

/** The sum of tensors of one shape. */
export const addN: <X extends Data<NumericDType>>(inputs: readonly X[]) => Like<X> = oneOp(
  "math.addN",
  raw.AddN,
);

/** The polynomial with these coefficients, from that of the highest power down, at each `x`. */
export const polyval: <X extends Data<NumericDType>, C extends Data<NumericDType>>(
  coeffs: readonly C[],
  x: X,
) => Like<X, C> = define<typeof polyval>("math.polyval", (coeffs, x) => {
  if (!Array.isArray(coeffs)) refuse(`coeffs must be an array, not ${show(coeffs)}`);
  const [at, ...terms] = tensorsOf([x, ...coeffs]);
  return terms.length === 0
    ? raw.ZerosLike(at)
    : terms.reduce((sum, term) => raw.AddV2(raw.Mul(sum, at), term));
});
