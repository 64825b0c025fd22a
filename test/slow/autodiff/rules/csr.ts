import { expect, test } from "bun:test";
import * as tf from "../../../../mod.ts";
import { complex, parts, ramp, testByDifferences } from "../../../support/gradients.ts";

const { ops } = tf;
const pairs = (text) => text.split(" ").map((index) => [...index].map(Number));
const [A, B] = [pairs("00 02 10 21 22"), pairs("01 10 11 22")];
const BATCH = pairs("000 012 021 101 122");
const csr = (indices, values, shape = [3, 3]) => ops.SparseTensorToCSRSparseMatrix(indices, values, shape);
const REAL = { type: "float64" };
const WIDE = { type: "complex128" };
const dense = (matrix, attrs = REAL) => ops.CSRSparseMatrixToDense(matrix, attrs);
const flips = (name) => [{}, { [`transpose_${name}`]: true }, { [`adjoint_${name}`]: true }];
const FLIPS = flips("a").flatMap((a) => flips("b").map((b) => ({ ...a, ...b })));
const OUTPUT_FLIPS = [{}, { transpose_output: true }, { conjugate_output: true }];
const label = (attrs) => Object.keys(attrs).join(", ") || "plain";
const twist = (x) => complex(x, x.mul(3).cos());

testByDifferences({
  DenseToCSRSparseMatrix: {
    inputs: () => [ramp(3, 3)],
    f: (x) => dense(ops.DenseToCSRSparseMatrix(x, A)),
    order: 2,
  },
  CSRSparseMatrixToSparseTensor: {
    inputs: () => [ramp(5)],
    f: (x) => ops.CSRSparseMatrixToSparseTensor(ops.SparseMatrixTranspose(csr(A, x), REAL), REAL)[1],
  },
  CSRSparseMatrixComponents: {
    inputs: () => [ramp(5)],
    f: (x) => ops.CSRSparseMatrixComponents(csr(BATCH, x, [2, 3, 3]), 1, REAL)[2],
  },
  "SparseMatrixTranspose with a conjugate": {
    inputs: () => [ramp(5)],
    f: (x) => parts(dense(ops.SparseMatrixTranspose(csr(A, twist(x)), { ...WIDE, conjugate: true }), WIDE)),
  },
  "SparseMatrixMatMul of a batch": {
    inputs: () => [ramp(5), ramp(2, 3, 2)],
    f: (x, b) => ops.SparseMatrixMatMul(csr(BATCH, x, [2, 3, 3]), b),
  },
  "SparseMatrixSparseMatMul of a batch and one matrix": {
    inputs: () => [ramp(5).add(2), ramp(4).add(2)],
    f: (x, y) => {
      const one = csr(
        B.map((index) => [0, ...index]),
        y,
        [1, 3, 3],
      );
      return dense(ops.SparseMatrixSparseMatMul(csr(BATCH, x, [2, 3, 3]), one, REAL));
    },
  },
  "SparseMatrixMatMul by one matrix twice": {
    inputs: () => [ramp(5), ramp(3, 2)],
    f: (x, b) => {
      const a = csr(A, x);
      return ops.SparseMatrixMatMul(a, ops.SparseMatrixMatMul(a, b));
    },
    order: 2,
  },
});

for (const [i, attrs] of FLIPS.entries()) {
  const all = { ...attrs, ...OUTPUT_FLIPS[(i + Math.floor(i / 3)) % 3] };
  testByDifferences({
    [`SparseMatrixMatMul, ${label(all)}`]: {
      inputs: () => [ramp(5), ramp(3, 3)],
      f: (x, b) => parts(ops.SparseMatrixMatMul(csr(A, twist(x)), twist(b), all)),
    },
    [`SparseMatrixSparseMatMul, ${label(attrs)}`]: {
      inputs: () => [ramp(5), ramp(4)],
      f: (x, y) =>
        parts(
          dense(
            ops.SparseMatrixSparseMatMul(csr(A, twist(x)), csr(B, twist(y)), { ...attrs, ...WIDE }),
            WIDE,
          ),
        ),
    },
  });
}

test("the gradient of a CSR matrix is one with the same elements", () => {
  tf.tidy(() => {
    const a = csr(pairs("01 10"), tf.tensor([1, 2]), [2, 2]);
    using tape = new tf.GradientTape();
    tape.watch(a);
    const y = tape.record(() => ops.SparseMatrixMatMul(a, tf.tensor([[3], [4]])).sum());
    expect(dense(tape.gradient(y, a), { type: "float32" }).toArray().flat()).toEqual([0, 4, 3, 0]);
  });
});
