import { show } from "../../../meta/show.ts";
import { dimsOf } from "../../graph/sizes.ts";
import { castTo } from "../../ops/cast.ts";
import type { NormOptions } from "../../ops/method_types.ts";
import { raw } from "../../ops/raw.ts";
import { define, refuse } from "../define.ts";
import { abs, conj } from "../math/complex.ts";
import { reduceMax, reduceSum } from "../math/reductions.ts";
import { axesOf, axisOf, knownIntegers, knownRank, oneOf, tensorOf, tensorsOf } from "../operands.ts";
import type { Data, FloatDType, InexactDType, Like, RealLike, Results, Tensor } from "../types.ts";
import { svd } from "./factors.ts";

const KEEP = { keep_dims: true };

function vectorNorm(x: Tensor, ord: unknown, axis: number[] | undefined, keepdims: boolean): Tensor {
  const over = { axis, keepdims };
  if (ord === "euclidean" || ord === 2) return raw.Sqrt(reduceSum(raw.Mul(x, conj(x)), over));
  if (typeof ord !== "number" || !(ord > 0))
    refuse(`the ord of a vector norm is "euclidean" or a positive number, not ${show(ord)}`);
  if (ord === Infinity) return reduceMax(abs(x), over);
  return ord === 1 ? reduceSum(abs(x), over) : raw.Pow(reduceSum(raw.Pow(abs(x), ord), over), 1 / ord);
}

/** Both axes stay, with size 1. */
function matrixNorm(x: Tensor, ord: unknown, [rows, columns]: number[]): Tensor {
  const kind = oneOf("the ord of a matrix norm", ord, ["euclidean", "fro", 1, 2, Infinity]);
  if (kind === 1) return raw.Max(raw.Sum(abs(x), rows, KEEP), columns, KEEP);
  if (kind === Infinity) return raw.Max(raw.Sum(abs(x), columns, KEEP), rows, KEEP);
  if (kind !== 2) return vectorNorm(x, 2, [rows!, columns!], true);
  const pair = [rows, columns].map((axis) => axisOf(x, axis));
  const matrices = raw.Transpose(x, [
    ...axesOf(knownRank(x)).filter((axis) => !pair.includes(axis)),
    ...pair,
  ]);
  return raw.Reshape(
    raw.Max(svd(matrices, { computeUv: false }), -1),
    dimsOf(x).map((size, axis) => (pair.includes(axis) ? 1 : size)),
  );
}

/** The norm of all the elements, of the vectors along one axis, or of the matrices along two. */
export const norm: <X extends Data<InexactDType>>(
  tensor: X,
  options?: NormOptions,
) => Tensor<Like<X>["dtype"] | RealLike<X>["dtype"]> = define<typeof norm>(
  "norm",
  ["ord", "axis", "keepdims"],
  (tensor, { ord = "euclidean", axis, keepdims } = {}) => {
    const x = tensorOf(tensor);
    const axes = axis === undefined || axis === null ? undefined : knownIntegers(axis, "axis");
    if (!axes || axes.length === 1) return vectorNorm(x, ord, axes, keepdims ?? false);
    if (axes.length !== 2 || axes[0] === axes[1])
      refuse(`axis must be one axis or two different ones, not [${axes.join(", ")}]`);
    const result = matrixNorm(x, ord, axes);
    return keepdims ? result : raw.Squeeze(result, { squeeze_dims: axes });
  },
);

/** The tensor divided by its `norm`, and that norm, with its axes kept. */
export const normalize: <X extends Data<InexactDType>>(
  tensor: X,
  options?: Omit<NormOptions, "keepdims">,
) => Results<[Like<X>, Like<X>]> = define<typeof normalize>(
  "linalg.normalize",
  ["ord", "axis"],
  (tensor, options = {}) => {
    const x = tensorOf(tensor);
    const size = castTo(norm(x, { ...options, keepdims: true }), x.dtype);
    return [raw.RealDiv(x, size), size];
  },
);

/** The Euclidean norm of all the tensors' elements together. A `null` is passed over. */
export const globalNorm: <X extends Data<FloatDType>>(tList: readonly (X | null)[]) => Like<X> = define<
  typeof globalNorm
>("linalg.globalNorm", (tList) => {
  if (!Array.isArray(tList)) refuse(`it takes an array of tensors, not ${show(tList)}`);
  const halves = tensorsOf(tList.filter((t) => t !== null)).map((t) => raw.L2Loss(t));
  return halves.length === 0 ? tensorOf(0) : raw.Sqrt(raw.Mul(raw.AddN(halves), 2));
});
