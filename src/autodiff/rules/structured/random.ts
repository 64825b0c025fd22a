/** Random ops. A sample is differentiated by holding its quantile fixed. */
import { raw } from "../../../ops/raw.ts";
import type { Tensor } from "../../../tensor/tensor.ts";
import type { Rule, Rules } from "../../rule.ts";
import { sumTo } from "../steps.ts";

const { Erfc, Mul, RandomGammaGrad } = raw;

/** The shape parameter is the last input. */
const gamma: Rule = ({ inputs, outputs: [sample], grads: [g] }) => {
  const alpha = inputs.at(-1)!;
  return inputs.map((input) =>
    input === alpha ? sumTo(Mul(g, RandomGammaGrad(alpha, sample)), alpha) : null,
  );
};

const normalCdf = (z: Tensor): Tensor => Erfc(z.mul(-Math.SQRT1_2)).mul(0.5);

/** Keeps a quantile's logarithm, and that of its complement, finite. */
const QUANTILES = {
  float32: [2 ** -126, 1 - 2 ** -23],
  float64: [2 ** -1022, 1 - 2 ** -52],
  float16: [2 ** -14, 1 - 2 ** -10],
};

/** As in Python, the bounds are taken to move along with the mean and the deviation. */
const truncatedNormal: Rule = ({ inputs: [, , mean, stddev, low, high], outputs: [sample], grads: [g] }) => {
  const [z, a, b] = [sample, low, high].map((x) => x.sub(mean).div(stddev)) as [Tensor, Tensor, Tensor];
  const [least, most] = QUANTILES[sample.dtype as keyof typeof QUANTILES] ?? QUANTILES.float32;
  const quantile = normalCdf(z)
    .sub(normalCdf(a))
    .div(normalCdf(b).sub(normalCdf(a)))
    .clip(least!, most!);
  const byBound = (bound: Tensor, logShare: Tensor) =>
    z.square().sub(bound.square()).mul(0.5).add(logShare).exp();
  const [byLow, byHigh] = [byBound(a, quantile.neg().log1p()), byBound(b, quantile.log())];
  return [
    null,
    null,
    () => sumTo(g, mean),
    () => sumTo(g.mul(z), stddev),
    () => sumTo(g.mul(byLow), low),
    () => sumTo(g.mul(byHigh), high),
  ];
};

export const random = (): Rules => ({
  RandomGamma: gamma,
  StatelessRandomGammaV2: gamma,
  StatelessRandomGammaV3: gamma,
  StatelessParameterizedTruncatedNormal: truncatedNormal,
  // Counts are constant between their jumps.
  RandomPoissonV2: null,
  StatelessRandomPoisson: null,
  StatelessRandomBinomial: null,
});
