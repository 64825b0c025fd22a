/** Random ops. A sample is differentiated by holding its quantile fixed. */
import { raw } from "../../../ops/raw.ts";
import type { Tensor } from "../../../tensor/tensor.ts";
import type { Rule, Rules } from "../../rule.ts";
import { sumTo } from "../steps.ts";

const { AddV2, Erfc, Exp, Log, Log1p, Maximum, Minimum, Mul, Neg, RandomGammaGrad, RealDiv, Square, Sub } =
  raw;

/** The shape parameter is the last input. */
const gamma: Rule = ({ inputs, outputs: [sample], grads: [g] }) => {
  const alpha = inputs.at(-1)!;
  return inputs.map((input) =>
    input === alpha ? sumTo(Mul(g, RandomGammaGrad(alpha, sample)), alpha) : null,
  );
};

const normalCdf = (z: Tensor): Tensor => Mul(Erfc(Mul(z, -Math.SQRT1_2)), 0.5);

/** Keeps a quantile's logarithm, and that of its complement, finite. */
const QUANTILES = {
  float32: [2 ** -126, 1 - 2 ** -23],
  float64: [2 ** -1022, 1 - 2 ** -52],
  float16: [2 ** -14, 1 - 2 ** -10],
};

/** As in Python, the bounds are taken to move along with the mean and the deviation. */
const truncatedNormal: Rule = ({ inputs: [, , mean, stddev, low, high], outputs: [sample], grads: [g] }) => {
  const [z, a, b] = [sample, low, high].map((x) => RealDiv(Sub(x, mean), stddev)) as [Tensor, Tensor, Tensor];
  const [least, most] = QUANTILES[sample.dtype as keyof typeof QUANTILES] ?? QUANTILES.float32;
  const below = normalCdf(a);
  const quantile = Maximum(Minimum(RealDiv(Sub(normalCdf(z), below), Sub(normalCdf(b), below)), most), least);
  const byBound = (bound: Tensor, logShare: Tensor) =>
    Exp(AddV2(Mul(Sub(Square(z), Square(bound)), 0.5), logShare));
  const [byLow, byHigh] = [byBound(a, Log1p(Neg(quantile))), byBound(b, Log(quantile))];
  return [
    null,
    null,
    () => sumTo(g, mean),
    () => sumTo(Mul(g, z), stddev),
    () => sumTo(Mul(g, byLow), low),
    () => sumTo(Mul(g, byHigh), high),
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
