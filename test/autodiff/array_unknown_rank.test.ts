import { expect, test } from "bun:test";
import * as tf from "../../mod.ts";

const { ops } = tf;

/** Each takes a [2, 3] matrix, and an axis of -1 that the trace cannot see. */
const cases = {
  ConcatV2: (x, axis) => ops.ConcatV2([x, x.square()], axis),
  GatherV2: (x, axis) => ops.GatherV2(x, [2, 0, 2], axis),
  "GatherV2 of rows": (x) => ops.GatherV2(x, [[1], [1]], 0),
  GatherNd: (x) => ops.GatherNd(x, [[1, 2]]),
  Pad: (x, axis) => ops.Pad(x, ops.Fill([2, 2], axis.neg())),
  Slice: (x, axis) => ops.Slice(x, ops.Fill([2], axis.neg()), [1, -1]),
  Tile: (x, axis) => ops.Tile(x, ops.Fill([2], axis.square().add(1))),
  Transpose: (x, axis) => ops.Transpose(x, ops.Pack([axis.neg(), 0])),
};

for (const [name, f] of Object.entries(cases)) {
  test(`${name}: a trace of unknown rank gives the eager gradient`, () => {
    tf.tidy(() => {
      const gradient = (x, axis) => tf.grad((y) => f(y, axis).square().sum())(x);
      using compiled = tf.compile(gradient, {
        signature: [
          { dtype: "float32", shape: null },
          { dtype: "int32", shape: [] },
        ],
      });
      const args = [
        tf.tensor([
          [1, 2, 3],
          [4, 5, 6],
        ]),
        tf.tensor(-1, { dtype: "int32" }),
      ];
      expect(compiled(...args).toArray()).toEqual(gradient(...args).toArray());
    });
  });
}
