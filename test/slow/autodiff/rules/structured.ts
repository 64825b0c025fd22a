import * as tf from "../../../../mod.ts";
import { complex, parts, ramp, testByDifferences } from "../../../support/gradients.ts";

const { ops } = tf;
const WIDE = { Tcomplex: "complex128" };
const INDICES = [
  [0, 1],
  [1, 0],
  [1, 2],
];

testByDifferences({
  "RFFT of an odd length": { inputs: () => [ramp(2, 5)], f: (x) => parts(ops.RFFT(x, [5], WIDE)) },
  "RFFT3D cropped": { inputs: () => [ramp(2, 2, 5)], f: (x) => parts(ops.RFFT3D(x, [2, 2, 4], WIDE)) },
  "IRFFT of an odd length": {
    inputs: () => [ramp(3), ramp(3).cos()],
    f: (re, im) => ops.IRFFT(complex(re, im), [5], { Treal: "float64" }),
  },
  SparseDenseCwiseAdd: {
    inputs: [
      [1, 2, 3],
      [[4], [5]],
    ],
    f: (x, y) => ops.SparseDenseCwiseAdd(INDICES, x, [2, 3], y),
  },
  "SparseTensorDenseMatMul with adjoints": {
    inputs: () => [ramp(3), ramp(4, 2)],
    f: (x, b) => ops.SparseTensorDenseMatMul(INDICES, x, [2, 3], b, { adjoint_a: true, adjoint_b: true }),
    order: 2,
  },
});
