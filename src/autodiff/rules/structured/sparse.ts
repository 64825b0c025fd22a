/** Sparse tensors, which ops take as indices, values and a shape. */
import { raw } from "../../../ops/raw.ts";
import type { Tensor } from "../../../tensor/tensor.ts";
import type { Rule, Rules } from "../../rule.ts";
import { conj, once, sumTo } from "../steps.ts";
import { moveBack, positionsIn } from "./moved.ts";

const { Cast, GatherNd, GatherV2, Mul, Neg, RealDiv, Reshape, ScatterNd, Shape, Size, Sub, Sum } = raw;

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

export const sparse = (): Rules => ({
  SparseAdd: ({ inputs, outputs, grads }) => {
    const parts = raw.SparseAddGrad(grads[1], inputs[0], inputs[3], outputs[0]);
    return [null, parts[0], null, null, parts[1]];
  },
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
  SparseFillEmptyRows: ({ outputs, grads }) => {
    const parts = once(() => raw.SparseFillEmptyRowsGrad(outputs[3], grads[1]));
    return [null, () => parts()[0], null, () => parts()[1]];
  },
  SparseToDense: ({ inputs: [indices, shape, values], grads: [g] }) => {
    const picked = GatherNd(g, Reshape(indices, raw.Pack([-1, Size(shape)])));
    return [null, null, () => sumTo(picked, values), () => Sub(g.sum(), picked.sum())];
  },

  SparseReduceSum: ({ inputs: [indices, , shape, axes], grads: [g] }) => {
    const rank = Size(shape);
    const isReduced = raw.Equal(raw.Range(0, rank, 1), Reshape(raw.FloorMod(axes, rank), [-1, 1])).any(0);
    const kept = raw.SelectV2(isReduced, 1, shape);
    return [null, GatherNd(Reshape(g, kept), raw.FloorMod(indices, kept))];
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
