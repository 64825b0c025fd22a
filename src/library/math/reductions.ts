import { shapeOf } from "../../graph/sizes.ts";
import { castTo } from "../../ops/cast.ts";
import { raw } from "../../ops/raw.ts";
import { Operand } from "../../tensor/operand.ts";
import { tidy } from "../../tensor/scope.ts";
import type { MaybeRagged, RaggedTensor } from "../composite/ragged_tensor.ts";
import { isRagged } from "../composite/rows.ts";
import { define, defineDirect, refuse } from "../define.ts";
import { axesOf, isComplex, isFloat, tensorOf } from "../operands.ts";
import { raggedReduction } from "../ragged/reductions.ts";
import type {
  Data,
  DType,
  FloatDType,
  InexactDType,
  Like,
  NumericDType,
  RealDType,
  RealLike,
  Size,
  Sizes,
  Tensor,
} from "../types.ts";
import { real } from "./complex.ts";

/** The options of `reduceSum` and the like. */
export interface ReductionOptions {
  /** The axis or axes to reduce. By default, all. */
  axis?: Size | Sizes | null;
  /** Leaves each reduced axis in place, with size 1. */
  keepdims?: boolean | null;
}

type Reduction<Allowed extends DType> = <X extends Data<Allowed>>(
  x: X,
  options?: ReductionOptions,
) => Like<X>;
type Spread = <X extends Data<InexactDType>>(x: X, options?: ReductionOptions) => RealLike<X>;

const OPTIONS = ["axis", "keepdims"];
const KEEP = { keep_dims: true };

type RaggedReduction<Allowed extends DType> = (<D extends DType>(
  x: RaggedTensor<D>,
  options?: ReductionOptions,
) => MaybeRagged<D>) &
  Reduction<Allowed>;

function reduction<Allowed extends DType>(
  name: string,
  op: (x: unknown, axes: unknown, attrs?: object) => Tensor,
): RaggedReduction<Allowed> {
  return defineDirect<Reduction<DType>>(name, OPTIONS, (x, { axis, keepdims } = {}) => {
    if (isRagged(x)) return raggedReduction(op, x, { axis, keepdims });
    const attrs = keepdims === true ? KEEP : keepdims ? { keep_dims: keepdims } : undefined;
    if (axis !== undefined && axis !== null) return op(x, axis, attrs);
    if (x instanceof Operand && x.rank !== null) return op(x, axesOf(x.rank), attrs);
    return tidy(() => {
      const input = tensorOf(x);
      return op(input, input.rank === null ? raw.Range(0, raw.Rank(input), 1) : axesOf(input.rank), attrs);
    });
  }) as RaggedReduction<Allowed>;
}

/** The sum. */
export const reduceSum: RaggedReduction<NumericDType> = reduction("math.reduceSum", raw.Sum);
/** The mean. That of integers is an integer, rounded toward zero. */
export const reduceMean: RaggedReduction<NumericDType> = reduction("math.reduceMean", raw.Mean);
/** The product. */
export const reduceProd: RaggedReduction<NumericDType> = reduction("math.reduceProd", raw.Prod);
/** The greatest element. */
export const reduceMax: RaggedReduction<RealDType> = reduction("math.reduceMax", raw.Max);
/** The least element. */
export const reduceMin: RaggedReduction<RealDType> = reduction("math.reduceMin", raw.Min);
/** Whether all are true. */
export const reduceAll: RaggedReduction<"bool"> = reduction("math.reduceAll", raw.All);
/** Whether any is true. */
export const reduceAny: RaggedReduction<"bool"> = reduction("math.reduceAny", raw.Any);
/** The square root of the sum of squares. */
export const reduceEuclideanNorm: Reduction<NumericDType> = reduction(
  "math.reduceEuclideanNorm",
  raw.EuclideanNorm,
);

const squaredMagnitude = (x: Tensor): Tensor =>
  isComplex(x.dtype) ? real(raw.Mul(x, raw.Conj(x))) : raw.Square(x);

/** The mean squared distance from the mean. */
export const reduceVariance: Spread = define<typeof reduceVariance>(
  "math.reduceVariance",
  OPTIONS,
  (input, { axis, keepdims } = {}) => {
    const x = tensorOf(input);
    if (!isFloat(x.dtype) && !isComplex(x.dtype)) refuse(`the input is ${x.dtype}. Cast it to a float first`);
    return reduceMean(squaredMagnitude(raw.Sub(x, reduceMean(x, { axis, keepdims: true }))), {
      axis,
      keepdims,
    });
  },
);

/** The square root of `reduceVariance`. */
export const reduceStd: Spread = define<typeof reduceStd>("math.reduceStd", OPTIONS, (x, options = {}) =>
  raw.Sqrt(reduceVariance(x, options)),
);

/** `log(sum(exp(x)))`, computed without overflow. */
export const reduceLogsumexp: Reduction<FloatDType> = define<typeof reduceLogsumexp>(
  "math.reduceLogsumexp",
  OPTIONS,
  (input, { axis, keepdims } = {}) => {
    const x = tensorOf(input);
    const most = reduceMax(x, { axis, keepdims: true });
    const shift = raw.StopGradient(raw.SelectV2(raw.IsFinite(most), most, 0));
    const sum = reduceSum(raw.Exp(raw.Sub(x, shift)), { axis, keepdims });
    return raw.AddV2(raw.Log(sum), raw.Reshape(shift, shapeOf(sum)));
  },
);

/** How many elements are not 0, false or "". */
export const countNonzero: <D extends NumericDType = "int64">(
  input: Data,
  options?: ReductionOptions & { dtype?: D },
) => Tensor<D> = define<typeof countNonzero>(
  "math.countNonzero",
  [...OPTIONS, "dtype"],
  (input, { axis, keepdims, dtype = "int64" } = {}) => {
    const x = tensorOf(input);
    const isSet = x.dtype === "bool" ? x : raw.NotEqual(x, x.dtype === "string" ? "" : 0);
    return castTo(reduceSum(castTo(isSet, "int64"), { axis, keepdims }), dtype);
  },
);

/** Scales to a Euclidean norm of 1 along `axis`. A sum of squares below `epsilon` counts as that. */
export const l2Normalize: <X extends Data<InexactDType>>(
  x: X,
  options?: { axis?: Size | Sizes | null; epsilon?: number },
) => Like<X> = define<typeof l2Normalize>(
  "math.l2Normalize",
  ["axis", "epsilon"],
  (input, { axis, epsilon = 1e-12 } = {}) => {
    const x = tensorOf(input);
    const squares = reduceSum(squaredMagnitude(x), { axis, keepdims: true });
    return raw.Mul(x, castTo(raw.Rsqrt(raw.Maximum(squares, epsilon)), x.dtype));
  },
);
