/** Reductions over the rows that share a segment id. */

import { raw } from "../../../ops/raw.ts";
import { IndexedSlices } from "../../indexed_slices.ts";
import type { Rule, Rules } from "../../rule.ts";
import { castLike, conj, gatherOrZeros, rowsOf } from "../steps.ts";

const { Equal, GatherV2, Greater, Maximum, Mul, OnesLike, RealDiv, SelectV2, Shape } = raw;
const { Sub, UnsortedSegmentProd, UnsortedSegmentSum } = raw;

/** Elements that tie share the gradient equally. */
const extreme: Rule = ({ inputs: [x, ids], outputs: [y], grads: [g] }) => {
  const chosen = Equal(x, gatherOrZeros(y, ids));
  const ties = Maximum(UnsortedSegmentSum(castLike(chosen, g), ids, rowsOf(y)), 1);
  return [SelectV2(chosen, gatherOrZeros(RealDiv(g, ties), ids), 0)];
};

/** The product of the others in a segment: 0 if one of them is, and else that of its nonzero elements over this one. */
const product: Rule = ({ inputs: [x, ids], outputs: [y], grads: [g] }) => {
  const isZero = Equal(x, 0);
  const zeros = castLike(isZero, rowsOf(y));
  const otherZeros = Sub(gatherOrZeros(UnsortedSegmentSum(zeros, ids, rowsOf(y)), ids), zeros);
  const nonzero = SelectV2(isZero, 1, x);
  const others = RealDiv(gatherOrZeros(UnsortedSegmentProd(nonzero, ids, rowsOf(y)), ids), nonzero);
  return [Mul(gatherOrZeros(g, ids), conj(SelectV2(Greater(otherZeros, 0), 0, others)))];
};

/** The rules of a sparse reduction and of its gradient ops. All are linear, and each is the other's transpose. */
function sparse(kind: "Sum" | "Mean" | "SqrtN"): Rules {
  const name = `SparseSegment${kind}` as const;
  const reduce = raw[`${name}WithNumSegments`];
  const forward: Rule = ({ inputs: [x, indices, ids], grads: [g], attrs }) => {
    if (!attrs.sparse_gradient) return [raw[`${name}Grad`](g, indices, ids, rowsOf(x))];
    const [values, rows] = raw[`${name}GradV2`](g, indices, ids, rowsOf(x));
    return [new IndexedSlices(values, rows, Shape(x))];
  };
  return {
    [name]: forward,
    [`${name}WithNumSegments`]: forward,
    [`${name}Grad`]: ({ inputs: [dy, indices, ids], grads: [g] }) => [reduce(g, indices, ids, rowsOf(dy))],
    [`${name}GradV2`]: ({ inputs: [dy, indices, ids, count], outputs: [, rows], grads: [g] }) => [
      reduce(UnsortedSegmentSum(g, rows, count), indices, ids, rowsOf(dy)),
    ],
  };
}

const sum: Rule = ({ inputs: [, ids], grads: [g] }) => [GatherV2(g, ids, 0)];

const mean: Rule = ({ inputs: [x, ids], outputs: [y], grads: [g] }) => [
  RealDiv(GatherV2(g, ids, 0), GatherV2(UnsortedSegmentSum(OnesLike(x), ids, rowsOf(y)), ids, 0)),
];

export const segments = (): Rules => ({
  SegmentSum: sum,
  SegmentSumV2: sum,
  SegmentMean: mean,
  SegmentMax: extreme,
  SegmentMaxV2: extreme,
  SegmentMin: extreme,
  SegmentMinV2: extreme,
  SegmentProd: product,
  SegmentProdV2: product,
  UnsortedSegmentSum: ({ inputs: [, ids], grads: [g] }) => [gatherOrZeros(g, ids)],
  UnsortedSegmentMax: extreme,
  UnsortedSegmentMin: extreme,
  UnsortedSegmentProd: product,
  ...sparse("Sum"),
  ...sparse("Mean"),
  ...sparse("SqrtN"),
});
