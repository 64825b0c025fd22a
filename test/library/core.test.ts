import { describe, expect, test } from "bun:test";
import * as tf from "../../mod.ts";
import { expectError } from "../support/shared.ts";

const matrix = () =>
  tf.tensor([
    [1, 2, 3],
    [4, 5, 6],
  ]);
const anyShape = (...shape) => ({ signature: [{ dtype: "float32", shape }] });

describe("a library function", () => {
  test("names itself when an op inside it fails", () => {
    const error = expectError(
      () => tf.linalg.trace([1, 2]),
      "INVALID_ARGUMENT",
      /^Cannot run tf\.linalg\.trace: /,
    );
    expect([error.attempt, error.op]).toEqual(["run tf.linalg.trace", "MatrixDiagPartV3"]);
    expect(error.message).toBe(`Cannot ${error.attempt}: ${error.reason}`);
  });

  test("refuses an unknown option, and too many or too few arguments", () => {
    expect(() => tf.math.reduceSum([1], { keepDims: true })).toThrow('Did you mean "keepdims"');
    expect(() => tf.math.reduceSum([1], 0)).toThrow("an object with axis, keepdims");
    expect(() => tf.math.abs([1], { name: "a" })).toThrow('unknown option "name"');
    expect(() => tf.math.exp(1, 2)).toThrow("takes 1 argument");
    expect(() => tf.concat([[1], [2]])).toThrow("given only 1");
    expect(() => tf.meshgrid([1], { index: "ij" })).toThrow('unknown option "index"');
  });

  test("can be given to Array.map", () => {
    expect(
      [[-1, 2], [-3]]
        .map(tf.math.reduceMin)
        .map(tf.math.abs)
        .map((x) => x.item()),
    ).toEqual([1, 3]);
  });

  test("never returns its argument, so the result can be disposed", () => {
    const x = matrix();
    for (const result of [
      tf.cast(x, "float32"),
      tf.math.real(x),
      tf.concat([x], 0),
      tf.saturateCast(x, "float32"),
    ])
      result.dispose();
    tf.clipByGlobalNorm([x], 1, { useNorm: x.sum() })[Symbol.dispose]();
    expect(x.sum().item()).toBe(21);
  });

  test("saturates an integer to the float that it is", () => {
    expect(tf.saturateCast(Int32Array.of(-1, 1, 0), "float32").toArray()).toEqual([-1, 1, 0]);
    expect(tf.saturateCast([-1, 300.5], "uint8").toArray()).toEqual([0, 255]);
  });
});

describe("gradients match finite differences", () => {
  const CASES = {
    sort: (x) => tf.sort(x, { axis: 0 }),
    repeat: (x) => tf.repeat(x, [2, 0, 1], { axis: 1 }),
    booleanMask: (x) => tf.booleanMask(x, [true, false, true]),
    gatherNd: (x) => tf.gatherNd(x, [[2], [0], [1]], { batchDims: 1 }),
    linspace: (x) => tf.linspace(x, x.square(), 4),
    meshgrid: (x) => tf.meshgrid(x, x)[0],
    einsum: (x) => tf.einsum("ij,jk,kk->i", x, x, x),
    tensordot: (x) => tf.tensordot(x, x, [[0], [1]]),
    norm: (x) => tf.norm(x, { ord: 2, axis: [0, 1] }),
    clipByNorm: (x) => tf.clipByNorm(x, 1, { axes: [1] }),
    clipByGlobalNorm: (x) => tf.clipByGlobalNorm([x, x], 1)[0][0],
    reduceLogsumexp: (x) => tf.math.reduceLogsumexp(x, { axis: 0 }),
    reduceStd: (x) => tf.math.reduceStd(x, { axis: 1 }),
    unsortedSegmentMean: (x) => tf.math.unsortedSegmentMean(x, [0, 2, 0], 3),
    expm: (x) => tf.linalg.expm(x.mul(3)).mul(1e-3),
    pinv: (x) => tf.linalg.pinv(x),
    lstsq: (x) => tf.linalg.lstsq(x, x.square(), { l2Regularizer: 0.1 }),
    eigvalsh: (x) => tf.linalg.eigvalsh(x.add(x.transpose())),
    singularValues: (x) => tf.linalg.svd(x, { computeUv: false }),
    withSlice: (x) => x.withSlice("1, :2", x.slice("0, 1:").square()),
  };
  const float64 = (values) => tf.tensor(values, { dtype: "float64" });
  const at = float64([
    [0.9, -0.3, 0.5],
    [0.2, 1.4, -0.7],
    [-1.1, 0.4, 0.8],
  ]);
  const direction = float64([
    [1, 2, -1],
    [0.5, -2, 3],
    [-1.5, 1, 0.25],
  ]);
  for (const [name, fn] of Object.entries(CASES)) {
    test(name, () => {
      const loss = (x) => fn(x).sin().sum();
      const moved = (step) => loss(at.add(direction.mul(step))).item();
      const slope = (moved(1e-6) - moved(-1e-6)) / 2e-6;
      using traced = tf.compile(tf.grad(loss), { signature: [{ dtype: "float64", shape: [null, null] }] });
      for (const gradient of [tf.grad(loss), traced])
        expect(gradient(at).mul(direction).sum().item()).toBeCloseTo(slope, 4);
    });
  }
});

describe("x.dim", () => {
  test("is a number where the size is known, and else a scalar tensor", () => {
    using f = tf.compile(
      (x) => {
        expect([x.dim(0) instanceof tf.Tensor, x.dim(-1), x.shape[0]]).toEqual([true, 3, -1]);
        return x;
      },
      anyShape(null, 3),
    );
    f(matrix());
    expect(() => matrix().dim(2)).toThrow("shape [2, 3] has no such axis");
  });

  test("stands wherever a number does, with eager code's results", () => {
    const uses = (x) => [
      x.reshape([x.dim(1), -1]),
      tf.zeros([x.dim(0), 2]),
      tf.randomNormal([x.dim(0)], { seed: 1 }),
      x.sum().div(x.dim(1)),
      tf.math.sqrt(x.dim(1)),
      tf.range(x.dim(1)),
      x.slice([0, 1], [x.dim(0), 1]),
      x.slice`:, ${tf.range(x.dim(0)).max()}:${x.dim(1)}`,
      x.pad([
        [0, x.dim(0)],
        [0, 0],
      ]),
      x.tile([x.dim(0), 1]),
      x.argMax(1).oneHot(x.dim(1)),
      x.argMax(1).add(x.dim(1)),
      tf.eye(x.dim(0)),
    ];
    const want = JSON.stringify(uses(matrix()));
    using sized = tf.compile(uses, anyShape(null, null));
    expect(JSON.stringify(sized(matrix()))).toBe(want);
  });

  test("works where even the rank is unknown", () => {
    using last = tf.compile((x) => x.dim(-1), { signature: [{ dtype: "float32", shape: null }] });
    expect(last(matrix()).item()).toBe(3);
  });
});

describe("methods", () => {
  test("chain the library's functions", () => {
    const { values, indices } = matrix().topK(2);
    expect([values.toArray(), indices.toArray()]).toEqual([
      [
        [3, 2],
        [6, 5],
      ],
      [
        [2, 1],
        [2, 1],
      ],
    ]);
    expect(matrix().variance(0, { keepDims: true }).toArray()).toEqual([[2.25, 2.25, 2.25]]);
    expect(tf.tensor([3, 4]).norm().item()).toBe(5);
    expect(
      tf
        .tensor([3, 1, 2])
        .sort()
        .pad([[1, 0]])
        .reverse(0)
        .toArray(),
    ).toEqual([3, 2, 1, 0]);
    expect(matrix().withSlice(":, 1:", 0).toArray()).toEqual([
      [1, 0, 0],
      [4, 0, 0],
    ]);
  });

  test("honour or refuse every argument", () => {
    expect(matrix().gather([2, 0], 1, { batchDims: 1 }).toArray()).toEqual([3, 4]);
    expect(() => matrix().matMul(matrix(), false, true)).toThrow("transposeA, transposeB");
    expect(() => matrix().softmax(1, { axis: 0 })).toThrow('unknown option "axis"');
    expect(() => matrix().reshape(3, 2)).toThrow("no options, but was given 2");
    expect(() => matrix().slice(":", 1)).toThrow("one string");
  });
});

describe("a tensor among JS values", () => {
  test("refuses to be a number, and names item()", () => {
    for (const x of [tf.tensor(5), new tf.Variable(5)]) {
      for (const use of [() => x > 0, () => x * 2, () => Math.sqrt(x), () => Number(x)])
        expect(use).toThrow("item()");
      expect(`${x}`).toContain("5");
    }
  });

  test("is its values in JSON", () => {
    const values = { a: matrix(), b: tf.tensor([1n, 2n ** 60n]), c: new tf.Variable(1.5), d: tf.tensor("é") };
    expect(JSON.stringify(values)).toBe(
      '{"a":[[1,2,3],[4,5,6]],"b":[1,"1152921504606846976"],"c":1.5,"d":"é"}',
    );
  });

  test("from another copy of the package is named as that", () => {
    class Tensor {
      dtype = "float32";
      shape = [];
      dispose() {}
    }
    expect(() => matrix().add(new Tensor())).toThrow("another copy of tensorflow-ffi");
  });
});
