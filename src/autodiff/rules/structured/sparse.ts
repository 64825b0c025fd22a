/** Sparse tensors, which ops take as indices, values and a shape. */
import { raw } from "../../../ops/raw.ts";
import type { Tensor } from "../../../tensor/tensor.ts";
import type { Rule, Rules } from "../../rule.ts";
import { conj, once, sumTo, zerosLike } from "../steps.ts";
import { moveBack, positionsIn, refill } from "./moved.ts";
import { valuesAt } from "./patterns.ts";

const { Cast, GatherNd, GatherV2, Mul, Neg, RealDiv, Reshape, ScatterNd, Shape, Size, Sub, Sum } = raw;

const total = (x: Tensor): Tensor => Sum(Reshape(x, [-1]), 0);
const int64 = (x: unknown): Tensor => Cast(x, { DstT: "int64" });

/** Where each sparse element meets a dense tensor that is broadcast to the sparse one's shape. */
function indicesIn(dense: Tensor, indices: Tensor): Tensor {
  const sizes = int64(Shape(dense));
  const added = Sub(GatherV2(Shape(indices), 1, 0), Size(sizes));
  return raw.FloorMod(raw.Slice(indices, raw.Pack([0, added]), [-1, -1]), sizes);
}

/** A rule for an elementwise op, from its two derivatives at the sparse elements. */
function cwise(derivatives: (g: Tensor, x: Tensor, y: Tensor) => [() => Tensor, () => Tensor]): Rule {
  return ({ inputs: [indices, x, , dense], grads: [g] }) => {
    const at = indicesIn(dense, indices);
    const [bySparse, byDense] = derivatives(g, conj(x), conj(GatherNd(dense, at)));
    return [null, bySparse, null, () => ScatterNd(at, byDense(), int64(Shape(dense)))];
  };
}

/** An absent element is 0. On a tie, the first tensor gets the gradient. */
function extreme(prefers: (x: Tensor, y: Tensor) => Tensor): Rule {
  return ({ inputs: [i, x, , j, y], outputs: [k], grads }) => [
    null,
    () => raw.SelectV2(prefers(x, valuesAt(j, y, i)), valuesAt(k, grads[1], i), zerosLike(x)),
    null,
    null,
    () => raw.SelectV2(prefers(valuesAt(i, x, j), y), zerosLike(y), valuesAt(k, grads[1], j)),
  ];
}

export const sparse = (): Rules => ({
  SparseAdd: ({ inputs, outputs, grads }) => {
    const parts = raw.SparseAddGrad(grads[1], inputs[0], inputs[3], outputs[0]);
    return [null, parts[0], null, null, parts[1]];
  },
  SparseAddGrad: ({ inputs: [, i, j, k], grads: [ga, gb] }) => [
    raw.AddV2(valuesAt(i, ga, k), valuesAt(j, gb, k)),
  ],
  SparseSparseMaximum: extreme(raw.GreaterEqual),
  SparseSparseMinimum: extreme(raw.LessEqual),
  SparseTensorDenseAdd: ({ inputs: [indices], grads: [g] }) => [null, () => GatherNd(g, indices), null, g],
  SparseDenseCwiseAdd: cwise((g) => [() => g, () => g]),
  SparseDenseCwiseMul: cwise((g, x, y) => [() => Mul(g, y), () => Mul(g, x)]),
  SparseDenseCwiseDiv: cwise((g, x, y) => [() => RealDiv(g, y), () => Neg(RealDiv(Mul(g, x), Mul(y, y)))]),

  SparseReorder: ({ inputs: [indices, values, shape], grads }) => [
    null,
    moveBack(grads[1], raw.SparseReorder(indices, positionsIn(values), shape)[1], values),
  ],
  SparseSlice: ({ inputs: [indices, , , start], outputs, grads }) => [
    null,
    raw.SparseSliceGrad(grads[1], indices, start, outputs[0]),
  ],
  SparseSliceGrad: ({ inputs: [, indices, start, sliced], grads: [g] }) => [
    valuesAt(indices, g, raw.AddV2(sliced, start)),
  ],
  SparseConcat: ({ inputs, grads, attrs: { concat_dim } }) => {
    const count = inputs.length / 3;
    const [indices, values, shapes] = [0, 1, 2].map((k) => inputs.slice(k * count, (k + 1) * count));
    const all = raw.ConcatV2(values, 0);
    const parts = (x: Tensor) =>
      raw.SplitV(
        x,
        values!.map((part) => Size(part)),
        0,
        { num_split: count },
      );
    const moved = raw.SparseConcat(indices, parts(positionsIn(all)), shapes, { concat_dim })[1];
    return [...indices!.map(() => null), ...parts(moveBack(grads[1], moved, all))];
  },
  SparseSplit: ({ inputs: [axis, indices, values, shape], grads, attrs: { num_split } }) => {
    const moved = [...raw.SparseSplit(axis, indices, positionsIn(values), shape, { num_split })[1]];
    const back = (places: Tensor, k: number) => moveBack(grads[moved.length + k]!, places, values);
    return [null, null, raw.AddN(moved.map(back))];
  },
  SparseFillEmptyRowsGrad: refill,
  SparseFillEmptyRows: ({ outputs, grads }) => {
    const parts = once(() => raw.SparseFillEmptyRowsGrad(outputs[3], grads[1]));
    return [null, () => parts()[0], null, () => parts()[1]];
  },
  SparseToDense: ({ inputs: [indices, shape, values], grads: [g] }) => {
    const picked = GatherNd(g, Reshape(indices, raw.Pack([-1, Size(shape)])));
    return [null, null, () => sumTo(picked, values), () => Sub(total(g), total(picked))];
  },

  SparseSoftmax: ({ inputs: [indices, , shape], outputs: [y], grads: [g] }) => {
    const rows = indices.slice(":, :-1");
    const sums = ScatterNd(rows, Mul(g, y), shape.slice(":-1"));
    return [null, Mul(Sub(g, GatherNd(sums, rows)), y)];
  },
  SparseTensorDenseMatMul: ({
    inputs: [indices, values, shape, b],
    grads: [g],
    attrs: { adjoint_a, adjoint_b },
  }) => {
    const adjoint = (x: Tensor) => raw.ConjugateTranspose(x, [1, 0]);
    const byValues = () => {
      const [row, column] = adjoint_a ? [1, 0] : [0, 1];
      const pick = (x: Tensor, axis: number) => GatherV2(x, GatherV2(indices, axis, 1), 0);
      const products = Sum(Mul(pick(g, row!), conj(pick(adjoint_b ? adjoint(b) : b, column!))), 1);
      return adjoint_a ? conj(products) : products;
    };
    const byDense = () => {
      const product = raw.SparseTensorDenseMatMul(indices, values, shape, g, { adjoint_a: !adjoint_a });
      return adjoint_b ? adjoint(product) : product;
    };
    return [null, byValues, null, byDense];
  },
});
