import { describe, expect, test } from "bun:test";
import { inspect } from "node:util";
import * as tf from "../../mod.ts";

const { RaggedTensor, SparseTensor } = tf;
const rows = () => tf.ragged.constant([[1, 2], [], [3]]);
const matrix = () =>
  new SparseTensor(
    [
      [0, 1],
      [1, 0],
    ],
    [5, 7],
    [2, 3],
  );

/** How many more tensors are alive after `action`. */
function growth(action) {
  const before = tf.memory().tensors;
  action();
  return tf.memory().tensors - before;
}

describe("a composite", () => {
  for (const [kind, make] of Object.entries({ ragged: rows, sparse: matrix })) {
    test(`that is ${kind} is freed by using, tidy and dispose, and spared by keep`, () => {
      expect(
        growth(() => {
          using _ = make();
        }),
      ).toBe(0);
      expect(growth(() => tf.tidy(() => void make()))).toBe(0);
      expect(growth(() => tf.dispose({ nested: [make()] }))).toBe(0);
      const held = [];
      tf.tidy(() => held.push(tf.keep(make())));
      const [kept] = held;
      using returned = tf.tidy(make);
      expect(kept.toArray()).toEqual(returned.toArray());
      kept.dispose();
      expect(String(kept)).toMatch(/\(disposed\)$/);
    });
  }

  test("leaks nothing as it is read or printed", () => {
    for (using x of [rows(), matrix(), RaggedTensor.fromRowLengths(rows(), [3])])
      expect(growth(() => [x.toArray(), x.toJSON(), x.toString(), x.shape])).toBe(0);
    expect(() => new SparseTensor([], [], [1e6, 1e6]).toArray()).toThrow("Read its indices and values");
  });

  test("has references of its own to what it is made from", () => {
    const values = tf.tensor([1, 2]);
    const first = RaggedTensor.fromRowLengths(values, [2]);
    using second = RaggedTensor.fromRowLengths(first, [1]);
    first.dispose();
    expect(values.toArray()).toEqual([1, 2]);
    values.dispose();
    expect(second.toArray()).toEqual([[[1, 2]]]);
  });

  test("prints, and turns into JSON", () => {
    expect(inspect(rows())).toBe("RaggedTensor float32 [3, ?]\n[[1, 2],\n [],\n [3]]");
    expect(inspect(matrix())).toBe("SparseTensor float32 [2, 3]\nindices [[0, 1], [1, 0]]\nvalues  [5, 7]");
    expect(String(tf.ragged.range(tf.fill([5000], 500))).length).toBeLessThan(300);
    expect(JSON.stringify([tf.ragged.constant([[1n], []]), matrix()])).toBe(
      '[[[1],[]],{"indices":[[0,1],[1,0]],"values":[5,7],"denseShape":[2,3]}]',
    );
  });
});

describe("a SparseTensor", () => {
  test("becomes dense whatever the order of its indices", () => {
    const x = new SparseTensor([[1], [0]], ["b", "a"], [3]);
    expect(x.toArray()).toEqual(["a", "b", ""]);
    expect(x.toTensor({ defaultValue: "-" }).toArray()).toEqual(["a", "b", "-"]);
    expect(() => tf.sparse.toDense(x)).toThrow(/tf\.sparse\.toDense.*out of order/s);
    expect(new SparseTensor([], [], [1, 2]).toArray()).toEqual([[0, 0]]);
  });

  test("refuses parts that disagree, and leaks nothing", () => {
    const refusals = () => {
      expect(() => new SparseTensor([[0, 3]], [1], [2, 3])).toThrow(
        "index [0, 3] is outside the dense shape [2, 3]",
      );
      expect(() => new SparseTensor([[0]], [1, 2], [2])).toThrow("1 indices, but 2 values");
      expect(() => new SparseTensor([[0]], [1], [2, 2])).toThrow("each index has 1 numbers");
      expect(() => new SparseTensor([[0]], [1], [-2])).toThrow("negative size");
      expect(() => new SparseTensor([[0]], [1])).toThrow("three arguments");
      expect(() => tf.sparse.reorder([[1]])).toThrow(
        "tf.sparse.reorder: the input must be a tf.SparseTensor",
      );
    };
    expect(growth(refusals)).toBe(0);
  });
});

describe("a RaggedTensor", () => {
  const values = [1, 2, 3];
  const makers = {
    splits: (v) => RaggedTensor.fromRowSplits(v, [0, 2, 2, 3]),
    lengths: (v) => RaggedTensor.fromRowLengths(v, [2, 0, 1]),
    starts: (v) => RaggedTensor.fromRowStarts(v, [0, 2, 2]),
    limits: (v) => RaggedTensor.fromRowLimits(v, [2, 2, 3]),
    "row ids": (v) => RaggedTensor.fromValueRowids(v, [0, 0, 2]),
    "a sparse tensor": (v) => RaggedTensor.fromSparse(makers.splits(v).toSparse()),
    padding: (v) => RaggedTensor.fromTensor(makers.splits(v).toTensor({ defaultValue: -1 }), { padding: -1 }),
    "dense rows": (v) => RaggedTensor.fromTensor(makers.splits(v).toTensor(), { lengths: [9, -1, 1] }),
  };
  for (const [name, make] of Object.entries(makers)) {
    test(`is made from ${name}, eagerly and compiled`, () => {
      using compiled = tf.compile(make, { signature: [{ dtype: "float32", shape: [null] }] });
      for (const x of [make(values), compiled(values)]) {
        expect(x.toArray()).toEqual([[1, 2], [], [3]]);
        expect(x.shape).toEqual([3, -1]);
      }
    });
  }

  test("refuses rows that do not fit its values, when compiled too", () => {
    expect(() => RaggedTensor.fromRowSplits(values, [1, 3])).toThrow(
      "fromRowSplits: the row splits must start with 0",
    );
    expect(() => RaggedTensor.fromRowSplits(values, [0, 2, 1, 3])).toThrow(
      "row 1 would run from 2 back to 1",
    );
    expect(() => RaggedTensor.fromRowLengths(values, [1, 1])).toThrow("hold 2 values, but there are 3");
    expect(() => RaggedTensor.fromValueRowids(values, [1, 0, 2])).toThrow("must be sorted");
    expect(() => RaggedTensor.fromUniformRowLength(values, 2)).toThrow("hold 2 values");
    expect(() => RaggedTensor.fromSparse(matrix())).toThrow("no gaps");
    expect(() => rows().withFlatValues([1])).toThrow("hold 3 values");
    expect(() => tf.ragged.constant([[1], 2])).toThrow("nested equally deep");
    using compiled = tf.compile(makers.splits, { signature: [{ dtype: "float32", shape: [null] }] });
    expect(() => compiled([1, 2])).toThrow("must rise from 0");
  });

  test("tells of its rows", () => {
    const x = RaggedTensor.fromNestedRowLengths(values, [
      [2, 1],
      [2, 0, 1],
    ]);
    expect([x.raggedRank, x.rank, x.nrows().item()]).toEqual([2, 3, 2n]);
    expect(x.rowLengths({ axis: 2 }).toJSON()).toEqual([[2, 0], [1]]);
    expect(x.boundingShape().toArray()).toEqual([2n, 2n, 2n]);
    expect(x.valueRowids().toArray()).toEqual([0n, 0n, 1n]);
    expect(x.row(-2).toArray()).toEqual([[1, 2], []]);
    expect(x.gather([1, 1]).toArray()).toEqual([[[3]], [[3]]]);
    expect(x.mergeDims(1, 2).toArray()).toEqual([[1, 2], [3]]);
    expect(x.mergeDims(0, -1).toArray()).toEqual(values);
    expect(x.toTensor({ shape: [null, 1, 3] }).toArray()).toEqual([[[1, 2, 0]], [[3, 0, 0]]]);
    expect(() => x.row(2)).toThrow("there is no row 2");
    expect(() => x.gather([2])).toThrow("RaggedTensor.gather");
  });

  test("keeps the sizes of its uniform axes", () => {
    const x = tf.strings.split([["a b", "c"]]);
    expect(x.shape).toEqual([1, 2, -1]);
    expect(RaggedTensor.fromTensor(tf.zeros([0, 3, 2])).toTensor().shape).toEqual([0, 3, 2]);
  });

  test("goes through elementwise math, with broadcasting, and through reductions", () => {
    const { math } = tf;
    const x = rows();
    expect(math.subtract(x, math.reduceMax(x, { axis: 1, keepdims: true })).toArray()).toEqual([
      [-1, 0],
      [],
      [0],
    ]);
    expect(math.greater(2, x).toArray()).toEqual([[true, false], [], [false]]);
    expect(math.reduceMean(x, { axis: 0 }).toArray()).toEqual([2, 2]);
    expect(tf.cast(math.square(matrix()), "int64").values.toArray()).toEqual([25n, 49n]);
    expect(() => math.add(x, [[1], [2]])).toThrow("tf.math.add: the rows of the operands differ");
    expect(() => math.exp(matrix())).toThrow("it would change the zeros");
  });

  test("is joined along any axis", () => {
    expect(tf.ragged.concat([rows(), [[4]]]).toArray()).toEqual([[1, 2], [], [3], [4]]);
    expect(tf.ragged.concat([[[0], [0], [0]], rows()], { axis: 1 }).toArray()).toEqual([
      [0, 1, 2],
      [0],
      [0, 3],
    ]);
    expect(() => tf.ragged.stack([rows(), [[4]]], { axis: 1 })).toThrow("the same number of rows");
    expect(() => tf.strings.join([tf.strings.split(["a b", "c"]), tf.strings.split(["a", "b c"])])).toThrow(
      "tf.strings.join: the rows of the operands differ",
    );
  });
});

describe("gradients agree with finite differences through", () => {
  const sparse = (v) =>
    new SparseTensor(
      [
        [0, 0],
        [0, 2],
        [2, 1],
      ],
      v,
      [3, 3],
    );
  const ragged = (v) => RaggedTensor.fromRowLengths(v, [2, 0, 1]);
  const { sparse: s } = tf;
  const cases = {
    add: (v) => s.add(sparse(v), s.transpose(sparse(v))),
    concat: (v) => s.concat(1, [sparse(v), sparse(v.square())]),
    eye: (v) => s.add(s.eye(3), s.toDense(sparse(v))),
    expandDims: (v) => s.expandDims(sparse(v)),
    fillEmptyRows: (v) => s.fillEmptyRows(sparse(v), v.slice("0"))[0],
    fromDense: (v) => s.fromDense(v),
    reduceSum: (v) => s.reduceSum(sparse(v), { axis: 1 }),
    "a sparse reduceSum": (v) => s.reduceSum(sparse(v), { axis: 1, outputIsSparse: true }),
    reduceMax: (v) => s.reduceMax(sparse(v), { axis: 1 }),
    "a sparse reduceMax": (v) => s.reduceMax(sparse(v), { axis: 1, outputIsSparse: true, keepdims: true }),
    reshape: (v) => s.reshape(sparse(v), [-1]),
    retain: (v) => s.retain(sparse(v), [true, false, true]),
    segmentSum: (v) => s.segmentSum(v, [0, 2, 2], [0, 0, 1], { sparseGradient: true }),
    slice: (v) => s.slice(sparse(v), [0, 1], [3, 2]),
    softmax: (v) => s.softmax(sparse(v)),
    sparseDenseMatmul: (v) => s.sparseDenseMatmul(v.expandDims(0), sparse(v)),
    booleanMask: (v) => tf.ragged.booleanMask(ragged(v), [true, true, false]),
    stack: (v) => tf.ragged.stack([ragged(v), ragged(v.square())], { axis: 1 }),
    "ragged math": (v) =>
      tf.math.multiply(ragged(v), tf.math.reduceSum(ragged(v), { axis: 1, keepdims: true })),
    toSparse: (v) => ragged(v).toSparse(),
    fromTensor: (v) => RaggedTensor.fromTensor(v.expandDims(0), { lengths: [2] }),
    statelessNormal: (v) => tf.random.statelessNormal([3], [1, 2], { mean: v, stddev: v }),
    statelessUniform: (v) => tf.random.statelessUniform([3], [1, 2], { minval: v, maxval: 9 }),
    statelessGamma: (v) => tf.random.statelessGamma([3], [1, 2], [2, 2, 2], { beta: v }),
  };
  for (const [name, f] of Object.entries(cases)) {
    test(name, () => {
      const loss = (v) => {
        const y = f(v);
        return (y.toTensor?.() ?? y).sin().sum();
      };
      const at = [0.5, 1.25, 2];
      const moved = (i, by) => loss(tf.tensor(at.with(i, at[i] + by))).item();
      const gradient = tf.grad(loss)(tf.tensor(at)).toArray();
      for (const i of at.keys())
        expect(gradient[i]).toBeCloseTo((moved(i, 0.005) - moved(i, -0.005)) / 0.01, 2);
    });
  }
});
