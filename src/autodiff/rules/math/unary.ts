/** The elementary functions of one operand, and the fused ops that compute their gradients. */
import { raw } from "../../../ops/raw.ts";
import type { Tensor } from "../../../tensor/tensor.ts";
import type { Rule, Rules } from "../../rule.ts";
import { conj, once, zerosLike } from "../steps.ts";
import { derivative } from "./forms.ts";

const { AddV2, Cos, Cosh, Exp, Mul, Neg, RealDiv, Reciprocal, ReciprocalGrad, Rsqrt, RsqrtGrad } = raw;
const { SigmoidGrad, Sign, Sin, Sinh, SqrtGrad, Square, Sub, TanhGrad } = raw;

const oneMinusSquare = (x: Tensor): Tensor => Sub(1, Square(x));

const reciprocal: Rule = ({ outputs: [y], grads: [g] }) => [ReciprocalGrad(y, g)];

const reciprocalGrad: Rule = ({ inputs: [y, dy], grads: [g] }) => [
  () => Mul(Mul(conj(Mul(g, y)), dy), -2),
  () => ReciprocalGrad(conj(y), g),
];

export const unary = (): Rules => ({
  Neg: ({ grads: [g] }) => [Neg(g)],
  Abs: derivative((x) => Sign(x)),
  Sign: ({ inputs: [x] }) => [zerosLike(x)],
  Floor: null,
  Ceil: null,
  Round: null,
  Rint: null,

  Square: derivative((x) => Mul(x, 2)),
  Exp: derivative((_, y) => y),
  Expm1: derivative((x) => Exp(x)),
  Log: ({ inputs: [x], grads: [g] }) => [RealDiv(g, conj(x))],
  Log1p: ({ inputs: [x], grads: [g] }) => [RealDiv(g, AddV2(conj(x), 1))],

  Sin: derivative((x) => Cos(x)),
  Cos: derivative((x) => Neg(Sin(x))),
  Tan: derivative((x) => Reciprocal(Square(Cos(x)))),
  Asin: derivative((x) => Rsqrt(oneMinusSquare(x))),
  Acos: derivative((x) => Neg(Rsqrt(oneMinusSquare(x)))),
  Atan: derivative((x) => Reciprocal(AddV2(Square(x), 1))),
  Sinh: derivative((x) => Cosh(x)),
  Cosh: derivative((x) => Sinh(x)),
  Asinh: derivative((_, y) => Reciprocal(Cosh(y))),
  Acosh: derivative((_, y) => Reciprocal(Sinh(y))),
  Atanh: derivative((x) => Reciprocal(oneMinusSquare(x))),

  // The kernels of TanhGrad and SigmoidGrad take y as it is.
  Tanh: ({ outputs: [y], grads: [g] }) => [TanhGrad(conj(y), g)],
  TanhGrad: ({ inputs: [y, dy], grads: [g] }) => [
    () => Mul(Mul(g, conj(Mul(dy, y))), -2),
    () => TanhGrad(conj(y), g),
  ],
  Sigmoid: ({ outputs: [y], grads: [g] }) => [SigmoidGrad(conj(y), g)],
  SigmoidGrad: ({ inputs: [y, dy], grads: [g] }) => [
    () => Mul(g, conj(Mul(dy, Sub(1, Mul(y, 2))))),
    () => SigmoidGrad(conj(y), g),
  ],

  // These kernels conjugate y themselves.
  Inv: reciprocal,
  InvGrad: reciprocalGrad,
  Reciprocal: reciprocal,
  ReciprocalGrad: reciprocalGrad,
  Sqrt: ({ outputs: [y], grads: [g] }) => [SqrtGrad(y, g)],
  SqrtGrad: ({ inputs: [y], outputs: [dx], grads: [g] }) => {
    const ratio = once(() => RealDiv(g, y));
    return [() => Neg(Mul(conj(ratio()), dx)), () => Mul(ratio(), 0.5)];
  },
  Rsqrt: ({ outputs: [y], grads: [g] }) => [RsqrtGrad(y, g)],
  RsqrtGrad: ({ inputs: [y, dy], grads: [g] }) => [
    () => Mul(Mul(conj(Mul(g, Square(y))), dy), -1.5),
    () => RsqrtGrad(conj(y), g),
  ],
});
