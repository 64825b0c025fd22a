/** Elementwise ops of several operands. */

import { raw } from "../../../ops/raw.ts";
import type { Tensor } from "../../../tensor/tensor.ts";
import type { Rule, Rules } from "../../rule.ts";
import { castLike, conj, isComplex, once, sumTo, zerosLike } from "../steps.ts";
import { partials } from "./forms.ts";

const { AddV2, DivNoNan, FloorDiv, Greater, Log, Mul, MulNoNan, Neg, NotEqual, Pow, RealDiv } = raw;
const { SelectV2, Square, Sub, TruncateDiv, Xdivy, Xlog1py, Xlogy } = raw;

const add: Rule = ({ inputs: [x, y], grads: [g] }) => [() => sumTo(g, x), () => sumTo(g, y)];

const addAll: Rule = ({ inputs, grads: [g] }) => inputs.map(() => g);

/** Dividing twice keeps `y * y` from overflowing. */
const quotient =
  (divide: typeof RealDiv): Rule =>
  ({ inputs: [x, y], grads: [g] }) => [
    () => sumTo(divide(g, conj(y)), x),
    () => Neg(sumTo(Mul(g, conj(divide(divide(x, y), y))), y)),
  ];

const remainder =
  (divide: typeof FloorDiv): Rule =>
  ({ inputs: [x, y], grads: [g] }) => [() => sumTo(g, x), () => Neg(sumTo(Mul(g, divide(x, y)), y))];

/** The logarithm where there is one, and 0 elsewhere. */
const logOrZero = (x: Tensor): Tensor => Log(SelectV2(isComplex(x) ? NotEqual(x, 0) : Greater(x, 0), x, 1));

const oneUnlessZero = (x: Tensor): Tensor => castLike(NotEqual(x, 0), x);

export const arithmetic = (): Rules => ({
  Add: add,
  AddV2: add,
  AddN: addAll,
  AccumulateNV2: addAll,
  Sub: ({ inputs: [x, y], grads: [g] }) => [() => sumTo(g, x), () => Neg(sumTo(g, y))],
  Mul: ({ inputs: [x, y], grads: [g] }) => [() => sumTo(Mul(g, conj(y)), x), () => sumTo(Mul(g, conj(x)), y)],
  MulNoNan: ({ inputs: [x, y], grads: [g] }) => [
    () => sumTo(MulNoNan(g, conj(y)), x),
    () => sumTo(MulNoNan(conj(x), g), y),
  ],
  Div: quotient(RealDiv),
  RealDiv: quotient(RealDiv),
  DivNoNan: quotient(DivNoNan),
  FloorDiv: null,
  TruncateDiv: null,
  FloorMod: remainder(FloorDiv),
  Mod: remainder(TruncateDiv),
  TruncateMod: remainder(TruncateDiv),
  Pow: partials(
    (x, y) => Mul(y, Pow(x, Sub(y, 1))),
    (x, _, z) => Mul(z, logOrZero(x)),
  ),
  SquaredDifference: ({ inputs: [x, y], grads: [g] }) => {
    const byX = once(() => Mul(AddV2(g, conj(g)), Sub(x, y)));
    return [() => sumTo(byX(), x), () => Neg(sumTo(byX(), y))];
  },
  Atan2: ({ inputs: [y, x], grads: [g] }) => {
    const scale = once(() => RealDiv(g, AddV2(Square(x), Square(y))));
    return [() => sumTo(Mul(scale(), x), y), () => Neg(sumTo(Mul(scale(), y), x))];
  },
  Xlogy: partials(
    (x, y) => Xlogy(oneUnlessZero(x), y),
    (x, y) => Xdivy(x, y),
  ),
  Xlog1py: partials(
    (x, y) => Xlog1py(oneUnlessZero(x), y),
    (x, y) => Xdivy(x, AddV2(y, 1)),
  ),
  Xdivy: partials(
    (x, y) => Xdivy(oneUnlessZero(x), y),
    (x, y) => Xdivy(Neg(x), Square(y)),
  ),
  NextAfter: ({ inputs: [x, toward], grads: [g] }) => [() => sumTo(g, x), () => zerosLike(toward)],
});
