import { raw } from "../../../ops/raw.ts";
import type { Tensor } from "../../../tensor/tensor.ts";
import type { Rule, Rules } from "../../rule.ts";
import { castLike, once } from "../steps.ts";
import { without } from "./steps.ts";

const { AddV2, FusedBatchNormGrad, FusedBatchNormGradV2, FusedBatchNormGradV3, LRNGrad, Mean, Mul } = raw;
const { Reshape, Rsqrt, Square, SquaredDifference, Sub, Sum, Transpose } = raw;

/** The permutation that puts the axes of one data format in the order of another. */
function permutation(from: string, to: string): number[] {
  return [...to].map((axis) => from.indexOf(axis));
}

/** As in Python, only `y` carries a gradient, and the running mean and variance get none. */
function fused(backprop: (...args: unknown[]) => readonly Tensor[]): Rule {
  return ({ inputs: [x, scale, , mean, variance], outputs: [, , , ...reserves], grads: [g], attrs }) => {
    const shared = without(attrs, "exponential_avg_factor");
    if (attrs.is_training) return backprop(g, x, scale, ...reserves, shared).slice(0, 3);
    const statistics = [mean, variance, ...reserves.slice(2)];
    const format = attrs.data_format as string;
    if (format.endsWith("C")) return backprop(g, x, scale, ...statistics, shared).slice(0, 3);
    // The inference kernel takes only channels last.
    const data_format = `${format.replace("C", "")}C`;
    const moved = [g, x].map((tensor) => Transpose(tensor, permutation(format, data_format)));
    const [dx, dScale, dOffset] = backprop(...moved, scale, ...statistics, { ...shared, data_format });
    return [() => Transpose(dx, permutation(data_format, format)), dScale, dOffset];
  };
}

/**
 * With r = 1 / sqrt(variance + epsilon) and z = (x - mean) r, the backprop op gives dx = scale r P(dy),
 * dScale = sum(dy z) and dOffset = sum(dy). In inference P is the identity. In training it takes out what the
 * batch's own statistics absorb, and z moves by r P(change in x).
 */
const fusedBackprop: Rule = ({ inputs, grads, attrs }) => {
  const format = [...(attrs.data_format as string)];
  const axes = format.flatMap((name, axis) => (name === "C" ? [] : [axis]));
  const perChannel = (v: Tensor) =>
    Reshape(
      v,
      format.map((name) => (name === "C" ? -1 : 1)),
    );
  const mean = (v: Tensor) => Mean(v, axes, { keep_dims: true });
  // Half-precision activations are normalized in the precision of the scale.
  const widen = (v: Tensor) => castLike(v, inputs[2]);
  const [dy, x, scale] = [widen(inputs[0]), widen(inputs[1]), perChannel(inputs[2])];
  const [gx, gScale, gOffset] = [widen(grads[0]), perChannel(grads[1]), perChannel(grads[2])];

  const training = attrs.is_training;
  const center = training ? mean(x) : perChannel(inputs[3]);
  const variance = training ? mean(SquaredDifference(x, center)) : perChannel(inputs[4]);
  const r = Rsqrt(AddV2(variance, attrs.epsilon));
  const z = Mul(Sub(x, center), r);
  const along = (v: Tensor) => mean(Mul(v, z));
  const project = (v: Tensor) => (training ? Sub(Sub(v, mean(v)), Mul(z, along(v))) : v);
  const gain = Mul(scale, r);
  const overlap = once(() => Mul(gx, project(dy)));

  const ofX = (): Tensor => {
    if (!training) return Mul(Mul(gScale, r), dy);
    const ofZ = Sub(Mul(gScale, dy), Mul(gain, AddV2(Mul(gx, along(dy)), Mul(dy, along(gx)))));
    return Sub(Mul(r, project(ofZ)), Mul(z, Mul(Mul(scale, Square(r)), mean(overlap()))));
  };
  return [
    () => castLike(AddV2(Mul(gain, project(gx)), AddV2(Mul(gScale, z), gOffset)), inputs[0]),
    () => castLike(ofX(), inputs[1]),
    () => Sum(Mul(r, overlap()), axes),
  ];
};

/** Normalization over a batch, and over neighbouring channels. */
export const batchNorm = (): Rules => ({
  FusedBatchNorm: fused(FusedBatchNormGrad),
  FusedBatchNormV2: fused(FusedBatchNormGradV2),
  FusedBatchNormV3: fused(FusedBatchNormGradV3),
  FusedBatchNormGrad: fusedBackprop,
  FusedBatchNormGradV2: fusedBackprop,
  FusedBatchNormGradV3: fusedBackprop,
  LRN: ({ inputs: [x], outputs: [y], grads: [g], attrs }) => [LRNGrad(g, x, y, attrs)],
});
