/** Eigenvalues and singular values. Where two values are equal, the rotation between their vectors counts as zero. */
import { raw } from "../../../ops/raw.ts";
import type { Tensor } from "../../../tensor/tensor.ts";
import type { Rule, Rules } from "../../rule.ts";
import { conj, isComplex } from "../steps.ts";
import {
  asColumn,
  asRow,
  hMul,
  imaginaryPart,
  lowerHalf,
  mul,
  mulH,
  plusAdjoint,
  realPart,
  sizeOf,
  splitColumns,
} from "./steps.ts";

const {
  AddN,
  AddV2,
  DivNoNan,
  Eig,
  MatrixDiag,
  MatrixDiagPart,
  MatrixSolve,
  Mul,
  Real,
  SelfAdjointEigV2,
  Sub,
  Svd,
} = raw;

/** Divides element (i, j) by `values[j] - values[i]`. */
const overGaps = (a: Tensor, values: Tensor): Tensor => DivNoNan(a, Sub(asRow(values), asColumn(values)));

const eig: Rule = ({ inputs: [a], outputs, grads, seeded, attrs }) => {
  const [values, v] = attrs.compute_v ? outputs : Eig(a, { Tout: attrs.Tout });
  let inner = MatrixDiag(grads[0]);
  if (attrs.compute_v && seeded[1]) {
    const turn = hMul(v, grads[1]);
    // The vectors have unit length, so no gradient flows along them.
    const stretch = Mul(hMul(v, v), asRow(realPart(MatrixDiagPart(turn))));
    inner = AddV2(inner, overGaps(Sub(turn, stretch), conj(values)));
  }
  const ga = MatrixSolve(v, mulH(inner, v), { adjoint: true });
  return [isComplex(a) ? ga : Real(ga, { Tout: a.dtype })];
};

const selfAdjointEig: Rule = ({ inputs: [a], outputs, grads, seeded, attrs }) => {
  const [values, v] = attrs.compute_v ? outputs : SelfAdjointEigV2(a);
  let inner = MatrixDiag(grads[0]);
  if (attrs.compute_v && seeded[1]) inner = AddV2(inner, overGaps(hMul(v, grads[1]), values));
  // The op reads only the lower triangle.
  return [lowerHalf(plusAdjoint(mulH(mul(v, inner), v)))];
};

/** Drops the columns that `full_matrices` adds. They move only to stay orthogonal to the others. */
function thin([vectors, g]: [Tensor, Tensor], count: number | Tensor): [Tensor, Tensor] {
  const [[kept, extra], [gKept, gExtra]] = [splitColumns(vectors, count), splitColumns(g, count)];
  return [kept, Sub(gKept, mul(extra, hMul(gExtra, kept)))];
}

/** The part of the gradient of A = U S Vᴴ that comes from U, before it is multiplied by Vᴴ. */
function throughVectors([u, gu]: [Tensor, Tensor], s: Tensor): Tensor {
  const turn = hMul(u, gu);
  let within = Mul(plusAdjoint(overGaps(turn, Mul(s, s))), asRow(s));
  if (isComplex(u)) {
    within = AddV2(within, MatrixDiag(DivNoNan(imaginaryPart(MatrixDiagPart(turn)), AddV2(s, s))));
  }
  return AddV2(mul(u, within), DivNoNan(Sub(gu, mul(u, turn)), asRow(s)));
}

const svd: Rule = ({ inputs: [a], outputs, grads, seeded, attrs }) => {
  if (!attrs.compute_uv) {
    const [, u, v] = Svd(a);
    return [mulH(Mul(u, asRow(realPart(grads[0]))), v)];
  }
  const [s] = outputs;
  const side = (i: 1 | 2): [Tensor, Tensor] =>
    attrs.full_matrices ? thin([outputs[i], grads[i]], sizeOf(s, -1)) : [outputs[i], grads[i]];
  const [left, right] = [side(1), side(2)];
  const [[u], [v]] = [left, right];
  const terms = [mulH(Mul(u, asRow(realPart(grads[0]))), v)];
  if (seeded[1]) terms.push(mulH(throughVectors(left, s), v));
  if (seeded[2]) terms.push(mulH(u, throughVectors(right, s)));
  return [AddN(terms)];
};

export const spectra = (): Rules => ({ Eig: eig, SelfAdjointEigV2: selfAdjointEig, Svd: svd });
