import { whileLoop } from "../../function/while_loop.ts";
import { int32, shapeOf } from "../../graph/sizes.ts";
import { castTo } from "../../ops/cast.ts";
import { raw } from "../../ops/raw.ts";
import { eye } from "../array/patterns.ts";
import { define, oneOp } from "../define.ts";
import { abs } from "../math/complex.ts";
import { reduceMax } from "../math/reductions.ts";
import { checkRank, realDType, tensorOf } from "../operands.ts";
import type { InexactDType, Tensor, Unary } from "../types.ts";

/** The matrix whose square is this one. */
export const sqrtm: Unary<InexactDType> = oneOp("linalg.sqrtm", raw.MatrixSquareRoot);

/** The degree of the Padé approximant, and the 1-norm up to which its error is below rounding (Higham, 2005). */
const SINGLE = { degree: 7, reach: 3.9257 };
const DOUBLE = { degree: 13, reach: 5.3719 };

/** `exp(a)` for a small `a`, as `p(a) / p(-a)`. */
function pade(a: Tensor, degree: number): Tensor {
  let power: Tensor = raw.BroadcastTo(eye(a.dim(-1), { dtype: a.dtype }), shapeOf(a));
  let [numerator, denominator, weight] = [power, power, 1];
  for (let k = 1; k <= degree; k++) {
    weight *= (degree - k + 1) / (k * (2 * degree - k + 1));
    power = raw.BatchMatMulV2(power, a);
    const term = raw.Mul(power, weight);
    numerator = raw.AddV2(numerator, term);
    denominator = (k % 2 ? raw.Sub : raw.AddV2)(denominator, term);
  }
  return raw.MatrixSolve(denominator, numerator);
}

/** The matrix exponential. A matrix with an element that is not finite gives NaN. */
export const expm: Unary<InexactDType> = define<typeof expm>("linalg.expm", (input) => {
  const given = tensorOf(input);
  checkRank(given, "the input", 2, Infinity);
  const x = given.dtype === "float16" || given.dtype === "bfloat16" ? castTo(given, "float32") : given;
  const { degree, reach } = realDType(x.dtype) === "float64" ? DOUBLE : SINGLE;
  // Each matrix is halved until it is small, and its exponential squared as often.
  const magnitudes = raw.StopGradient(raw.Sum(abs(x), -2, { keep_dims: true }));
  const isSound = raw.All(raw.IsFinite(magnitudes), -1, { keep_dims: true });
  const size = raw.Maximum(raw.SelectV2(isSound, raw.Max(magnitudes, -1, { keep_dims: true }), 0), reach);
  const halvings = raw.Ceil(raw.Mul(raw.Log(raw.RealDiv(size, reach)), Math.LOG2E));
  const small = raw.Mul(raw.SelectV2(isSound, x, 0), castTo(raw.Pow(0.5, halvings), x.dtype));
  const counts = int32(halvings);
  const most = reduceMax(counts);
  const { y } = whileLoop(
    ({ i }) => raw.Less(i, most) as Tensor<"bool">,
    ({ i, y }) => ({ i: raw.AddV2(i, 1), y: raw.SelectV2(raw.Less(i, counts), raw.BatchMatMulV2(y, y), y) }),
    { i: tensorOf(0, "int32"), y: pade(small, degree) },
  );
  return castTo(raw.SelectV2(isSound, y, Number.NaN), given.dtype);
});
