import * as tf from "../../../../mod.ts";
import { testByDifferences } from "../../../support/gradients.ts";

const sample = (...shape) =>
  tf.tensor(
    Float64Array.from({ length: shape.reduce((a, b) => a * b, 1) }, (_, i) => Math.sin(i * i + 1)),
    { shape },
  );

const einsum = (equation, ...shapes) => ({
  [`Einsum ${equation}`]: {
    inputs: () => shapes.map((shape) => sample(...shape)),
    f: (...xs) => tf.ops.Square(tf.ops.Einsum(xs, { equation })),
    order: 2,
  },
});

testByDifferences({
  ...einsum("ij,jk->ik", [2, 3], [3, 2]),
  ...einsum("iij,k->k", [2, 2, 2], [2]),
  ...einsum("i...j,...j->...i", [2, 1, 2], [2, 2, 2]),
  ...einsum("...ij,jk->...k", [2, 2, 2], [2, 2]),
  ...einsum("ii->", [2, 2]),
});
