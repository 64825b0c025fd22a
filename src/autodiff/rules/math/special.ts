/** Special functions. Those with no closed derivative by an order or a shape parameter give it no gradient. */
import { raw } from "../../../ops/raw.ts";
import type { Tensor } from "../../../tensor/tensor.ts";
import type { Rules } from "../../rule.ts";
import { sumTo } from "../steps.ts";
import { derivative, partials } from "./forms.ts";

const { AddV2, Cos, Digamma, Equal, Exp, IgammaGradA, Lgamma, Log, Mul, Neg, Polygamma, RealDiv } = raw;
const { Reciprocal, SelectV2, Sign, Sin, Square, Sub, Xlog1py, Xlogy, Zeta } = raw;
const { BesselI0, BesselI0e, BesselI1, BesselI1e, BesselJ0, BesselJ1 } = raw;
const { BesselK0, BesselK0e, BesselK1, BesselK1e, BesselY0, BesselY1 } = raw;

const gaussian = (x: Tensor): Tensor => Exp(Neg(Square(x)));

const fresnelPhase = (x: Tensor): Tensor => Mul(Square(x), Math.PI / 2);

/** `y / x`, or its limit where both are 0. The divisor is masked too, so that second derivatives stay finite. */
function ratio(y: Tensor, x: Tensor, limit: number): Tensor {
  const isZero = Equal(x, 0);
  return SelectV2(isZero, limit, RealDiv(y, SelectV2(isZero, 1, x)));
}

const gammaDensity = (a: Tensor, x: Tensor): Tensor => Exp(Sub(Xlogy(Sub(a, 1), x), AddV2(x, Lgamma(a))));

function betaDensity(a: Tensor, b: Tensor, x: Tensor): Tensor {
  const logBeta = Sub(AddV2(Lgamma(a), Lgamma(b)), Lgamma(AddV2(a, b)));
  return Exp(Sub(AddV2(Xlogy(Sub(a, 1), x), Xlog1py(Sub(b, 1), Neg(x))), logBeta));
}

export const special = (): Rules => ({
  Erf: derivative((x) => Mul(gaussian(x), 2 / Math.sqrt(Math.PI))),
  Erfc: derivative((x) => Mul(gaussian(x), -2 / Math.sqrt(Math.PI))),
  Erfinv: derivative((_, y) => Mul(Exp(Square(y)), Math.sqrt(Math.PI) / 2)),
  Ndtri: derivative((_, y) => Mul(Exp(Mul(Square(y), 0.5)), Math.sqrt(2 * Math.PI))),
  Dawsn: derivative((x, y) => Sub(1, Mul(Mul(x, y), 2))),
  Expint: derivative((x) => RealDiv(Exp(x), x)),
  FresnelCos: derivative((x) => Cos(fresnelPhase(x))),
  FresnelSin: derivative((x) => Sin(fresnelPhase(x))),
  Spence: derivative((x) => ratio(Log(x), Sub(1, x), -1)),

  Lgamma: derivative((x) => Digamma(x)),
  Digamma: derivative((x) => Polygamma(1, x)),
  Polygamma: partials(null, (n, x) => Polygamma(AddV2(n, 1), x)),
  Zeta: partials(null, (s, q) => Mul(Neg(s), Zeta(AddV2(s, 1), q))),
  Igamma: partials((a, x) => IgammaGradA(a, x), gammaDensity),
  Igammac: partials(
    (a, x) => Neg(IgammaGradA(a, x)),
    (a, x) => Neg(gammaDensity(a, x)),
  ),
  Betainc: ({ inputs: [a, b, x], grads: [g] }) => [null, null, () => sumTo(Mul(g, betaDensity(a, b, x)), x)],

  BesselI0: derivative((x) => BesselI1(x)),
  BesselI0e: derivative((x, y) => Sub(BesselI1e(x), Mul(Sign(x), y))),
  BesselI1: derivative((x, y) => Sub(BesselI0(x), ratio(y, x, 0.5))),
  BesselI1e: derivative((x, y) => Sub(BesselI0e(x), AddV2(Mul(Sign(x), y), ratio(y, x, 0.5)))),
  BesselJ0: derivative((x) => Neg(BesselJ1(x))),
  BesselJ1: derivative((x, y) => Sub(BesselJ0(x), ratio(y, x, 0.5))),
  BesselK0: derivative((x) => Neg(BesselK1(x))),
  BesselK0e: derivative((x, y) => Sub(y, BesselK1e(x))),
  BesselK1: derivative((x, y) => Neg(AddV2(BesselK0(x), RealDiv(y, x)))),
  BesselK1e: derivative((x, y) => Sub(Mul(y, Sub(1, Reciprocal(x))), BesselK0e(x))),
  BesselY0: derivative((x) => Neg(BesselY1(x))),
  BesselY1: derivative((x, y) => Sub(BesselY0(x), RealDiv(y, x))),
});
