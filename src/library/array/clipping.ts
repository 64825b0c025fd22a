import { show } from "../../../meta/show.ts";
import { castTo } from "../../ops/cast.ts";
import { raw } from "../../ops/raw.ts";
import { Operand } from "../../tensor/operand.ts";
import { tidy } from "../../tensor/scope.ts";
import type { RaggedTensor } from "../composite/ragged_tensor.ts";
import { isRagged } from "../composite/rows.ts";
import { bodyOf, define, defineDirect, refuse } from "../define.ts";
import { globalNorm } from "../linalg/norms.ts";
import { reduceSum } from "../math/reductions.ts";
import { tensorOf, tensorsOf } from "../operands.ts";
import { broadcasting } from "../ragged/dispatch.ts";
import type { Arg, Data, DTypeOf, FloatDType, Like, RealDType, Results, Size, Sizes } from "../types.ts";

interface Clip {
  <D extends RealDType>(t: RaggedTensor<D>, clipValueMin: Data, clipValueMax: Data): RaggedTensor<D>;
  <X extends Data<RealDType>>(
    t: X,
    clipValueMin: Arg<RealDType, DTypeOf<X>>,
    clipValueMax: Arg<RealDType, DTypeOf<X>>,
  ): Like<X>;
}

/** Limits each element to a range. The bounds broadcast. */
export const clipByValue: Clip = defineDirect<Clip>("clipByValue", [], (x: unknown, least, most) => {
  if (isRagged(x)) return tidy(() => broadcasting([x, least, most], bodyOf(clipByValue)));
  // The op does not broadcast its bounds, and lacks the wide unsigned dtypes.
  const isSimple =
    typeof least !== "object" &&
    typeof most !== "object" &&
    x instanceof Operand &&
    !x.dtype.startsWith("uint");
  return isSimple ? raw.ClipByValue(x, least, most) : tidy(() => raw.Maximum(raw.Minimum(x, most), least));
});

/** Scales `t` down, where need be, to a Euclidean norm of `clipNorm` along `axes`: by default all. */
export const clipByNorm: <X extends Data<FloatDType>>(
  t: X,
  clipNorm: Data<FloatDType>,
  options?: { axes?: Size | Sizes | null },
) => Like<X> = define<typeof clipByNorm>("clipByNorm", ["axes"], (t, clipNorm, { axes } = {}) => {
  const [x, limit] = tensorsOf([t, clipNorm]);
  const squares = reduceSum(raw.Square(x), { axis: axes, keepdims: true });
  // The root's gradient at 0 is infinite, and would turn the rest into NaN.
  const isZero = raw.Equal(squares, 0);
  const norm = raw.SelectV2(isZero, squares, raw.Sqrt(raw.SelectV2(isZero, 1, squares)));
  return raw.RealDiv(raw.Mul(x, limit), raw.Maximum(norm, limit));
});

/**
 * Scales all the tensors down alike, if need be, to a joint norm of `clipNorm`. Gives them, with each `null`
 * in its place, and the norm that they had. If that is not finite, they all become NaN.
 */
export const clipByGlobalNorm: <X extends Data<FloatDType> | null>(
  tList: readonly X[],
  clipNorm: Data<FloatDType>,
  options?: { useNorm?: Data<FloatDType> | null },
) => Results<[(Like<NonNullable<X>> | Extract<X, null>)[], Like<NonNullable<X>>]> = define<
  typeof clipByGlobalNorm
>("clipByGlobalNorm", ["useNorm"], (tList, clipNorm, { useNorm } = {}) => {
  if (!Array.isArray(tList)) refuse(`it takes an array of tensors, not ${show(tList)}`);
  const tensors = tList.map((t) => (t === null ? null : tensorOf(t)));
  const norm = tensorOf(useNorm ?? globalNorm(tensors), tensors.find(Boolean)?.dtype);
  const scale = raw.AddV2(raw.Minimum(raw.RealDiv(clipNorm, norm), 1), raw.Sub(norm, norm));
  return [tensors.map((t) => t && raw.Mul(t, castTo(scale, t.dtype))), norm];
});
