/** Casts, and the ops between real and complex numbers. */

import { raw } from "../../../ops/raw.ts";
import type { Tensor } from "../../../tensor/tensor.ts";
import type { Rules } from "../../rule.ts";
import { castLike, conj, sumTo } from "../steps.ts";

const { Complex, DivNoNan, Imag, Mul, Real, RealDiv } = raw;

const imaginary = (part: Tensor, like: Tensor): Tensor => Complex(0, part, { Tout: like.dtype });
const real = (part: Tensor, like: Tensor): Tensor => Complex(part, 0, { Tout: like.dtype });

export const conversions = (): Rules => ({
  Cast: ({ inputs: [x], grads: [g] }) => [() => castLike(g, x)],
  Complex: ({ inputs: [re, im], grads: [g] }) => [
    () => sumTo(Real(g, { Tout: re.dtype }), re),
    () => sumTo(Imag(g, { Tout: im.dtype }), im),
  ],
  Real: ({ inputs: [z], grads: [g] }) => [real(g, z)],
  Imag: ({ inputs: [z], grads: [g] }) => [imaginary(g, z)],
  Conj: ({ grads: [g] }) => [conj(g)],
  Angle: ({ inputs: [z], grads: [g] }) => [RealDiv(imaginary(g, z), conj(z))],
  ComplexAbs: ({ inputs: [z], outputs: [length], grads: [g] }) => [Mul(z, real(DivNoNan(g, length), z))],
});
