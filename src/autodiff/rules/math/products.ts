/** Matrix and vector products. */

import { raw } from "../../../ops/raw.ts";
import type { Tensor } from "../../../tensor/tensor.ts";
import type { Rule, Rules } from "../../rule.ts";
import { castLike, conj, sumTo } from "../steps.ts";

const { BatchMatMulV2, Cross, MatMul } = raw;

/** A matrix, and whether it is taken transposed. */
type Factor = readonly [matrix: Tensor, flipped: boolean];
type Multiply = (left: Factor, right: Factor) => Tensor;

const plain: Multiply = ([a, transpose_a], [b, transpose_b]) => MatMul(a, b, { transpose_a, transpose_b });
const batched: Multiply = ([a, adj_x], [b, adj_y]) => BatchMatMulV2(a, b, { adj_x, adj_y });

/** For C = A B, dA = G B' and dB = A' G. The gradient of a flipped factor is the flip of that. */
const byLeft = (times: Multiply, g: Tensor, flipped: boolean, [b, bFlipped]: Factor): Tensor =>
  flipped ? times([b, bFlipped], [g, true]) : times([g, false], [b, !bFlipped]);
const byRight = (times: Multiply, g: Tensor, flipped: boolean, [a, aFlipped]: Factor): Tensor =>
  flipped ? times([g, true], [a, aFlipped]) : times([a, !aFlipped], [g, false]);

// SparseMatMul and BatchMatMulV3 let the factors and the product differ in dtype: hence the casts.
const matMul: Rule = ({ inputs: [a, b], grads: [g], attrs }) => {
  const [flipA, flipB] = [attrs.transpose_a === true, attrs.transpose_b === true];
  return [
    () => castLike(byLeft(plain, g, flipA, [castLike(conj(b), g), flipB]), a),
    () => castLike(byRight(plain, g, flipB, [castLike(conj(a), g), flipA]), b),
  ];
};

const batchMatMul: Rule = ({ inputs: [a, b], grads: [g], attrs }) => {
  const [flipA, flipB] = [attrs.adj_x === true, attrs.adj_y === true];
  return [
    () => castLike(sumTo(byLeft(batched, g, flipA, [castLike(b, g), flipB]), a), a),
    () => castLike(sumTo(byRight(batched, g, flipB, [castLike(a, g), flipA]), b), b),
  ];
};

export const products = (): Rules => ({
  MatMul: matMul,
  SparseMatMul: matMul,
  BatchMatMul: batchMatMul,
  BatchMatMulV2: batchMatMul,
  BatchMatMulV3: batchMatMul,
  Cross: ({ inputs: [a, b], grads: [g] }) => [() => Cross(b, g), () => Cross(g, a)],
});
