import { describe, expect, test } from "bun:test";
import * as tf from "../../mod.ts";
import { settledMemory } from "../support/memory.ts";

const matrix = () => tf.ops.Range(1, 7, 1, { Tidx: "float32" }).reshape([2, 3]);
const flat = (x) => [...x.data()];

function expectClose(x, expected) {
  expect(x.data().length).toBe(expected.length);
  for (const [i, value] of flat(x).entries()) expect(value).toBeCloseTo(expected[i], 4);
}

/** `x`, as it looks while tracing with nothing known of its shape. */
function withUnknownRank(x) {
  return Object.defineProperty(x, "rank", { value: null });
}

describe("element-wise methods", () => {
  test("of one operand agree with Math", () => {
    const values = [0.25, 1.75, 3];
    const formulas = {
      neg: (x) => -x,
      square: (x) => x * x,
      rsqrt: (x) => x ** -0.5,
      sigmoid: (x) => 1 / (1 + Math.exp(-x)),
    };
    for (const name of "sqrt exp log log1p sin cos tan tanh floor ceil round".split(" "))
      formulas[name] = Math[name];
    for (const [name, formula] of Object.entries(formulas))
      expectClose(tf.tensor(values)[name](), values.map(formula));
    const signed = tf.tensor([-2, 0, 3]);
    expect([signed.abs(), signed.sign(), signed.relu()].flatMap(flat)).toEqual([2, 0, 3, -1, 0, 1, 0, 0, 3]);
  });

  test("of two operands broadcast, and keep the dtype", () => {
    const x = tf.tensor([-7, 2, 7], { dtype: "int32" });
    for (const [name, expected] of Object.entries({
      add: [-5, 4, 9],
      sub: [-9, 0, 5],
      mul: [-14, 4, 14],
      div: [-3, 1, 3],
      floorDiv: [-4, 1, 3],
      mod: [1, 0, 1],
      pow: [49, 4, 49],
      maximum: [2, 2, 7],
      minimum: [-7, 2, 2],
      equal: [false, true, false],
      notEqual: [true, false, true],
      less: [true, false, false],
      lessEqual: [true, true, false],
      greater: [false, false, true],
      greaterEqual: [false, true, true],
    })) {
      expect([name, x[name](2).toArray()]).toEqual([name, expected]);
    }
  });

  test("combine conditions and choose by them", () => {
    const [p, q] = [tf.tensor([true, true, false]), [true, false, false]];
    expect(flat(p.logicalAnd(q))).toEqual([1, 0, 0]);
    expect(flat(p.logicalOr(q))).toEqual([1, 1, 0]);
    expect(flat(p.logicalXor(q))).toEqual([0, 1, 0]);
    expect(flat(p.logicalNot())).toEqual([0, 0, 1]);
    expect(flat(matrix().where(p, 0))).toEqual([1, 2, 0, 4, 5, 0]);
    expect([p.all().item(), p.any().item()]).toEqual([false, true]);
  });

  test("join strings, measure complex numbers and clip to bounds that broadcast", () => {
    expect(tf.tensor(["a", "b"]).add("!").toArray()).toEqual(["a!", "b!"]);
    expect(tf.ops.Complex(3, 4).abs().item()).toBe(5);
    expect(flat(matrix().clip(2, 5))).toEqual([2, 2, 3, 4, 5, 5]);
    expect(flat(matrix().clip([3, 0, 0], 5))).toEqual([3, 2, 3, 4, 5, 5]);
  });
});

describe("methods along axes", () => {
  test("reduce all, some or no axes", () => {
    const x = matrix();
    expect(["sum", "mean", "prod", "max", "min"].map((name) => x[name]().item())).toEqual([
      21, 3.5, 720, 6, 1,
    ]);
    expect(x.sum(0).toArray()).toEqual([5, 7, 9]);
    expect(x.sum([-1], { keepDims: true }).toArray()).toEqual([[6], [15]]);
    expect(x.sum([]).shape).toEqual([2, 3]);
    expect(tf.tensor(4).sum().item()).toBe(4);
    expect([x.argMax().toArray(), x.argMin(1).toArray()]).toEqual([
      [1n, 1n, 1n],
      [0n, 0n],
    ]);
    expect(flat(x.cumsum(1, { exclusive: true, reverse: true }))).toEqual([5, 3, 0, 11, 6, 0]);
  });

  test("normalize along any axis", () => {
    expectClose(matrix().softmax().sum(1), [1, 1]);
    expectClose(matrix().softmax(0).sum(0), [1, 1, 1]);
    expectClose(matrix().logSoftmax(-2).exp().sum(0), [1, 1, 1]);
  });

  test("need no rank to reduce or transpose everything", () => {
    expect(withUnknownRank(matrix()).sum().item()).toBe(21);
    expect(flat(withUnknownRank(matrix()).transpose())).toEqual([1, 4, 2, 5, 3, 6]);
    expect(() => withUnknownRank(matrix()).unstack()).toThrow("the rank is unknown");
  });

  test("refuse a missing axis and a misspelt option", () => {
    expect(() => matrix().softmax(2)).toThrow("shape [2, 3] has no such axis");
    expect(() => matrix().unstack(-3)).toThrow("shape [2, 3] has no such axis");
    expect(() => matrix().sum(0, { keepdims: true })).toThrow("keepDims");
    expect(() => matrix().sum(0, true)).toThrow("keepDims");
    expect(() => matrix().matMul(matrix(), { transpose_b: true })).toThrow("transposeB");
  });
});

test("matMul multiplies matrices and batches, and transposes without conjugating", () => {
  const x = matrix();
  expect(flat(x.matMul(x, { transposeB: true }))).toEqual([14, 32, 32, 77]);
  expect(x.matMul([[1], [1], [1]]).toArray()).toEqual([[6], [15]]);
  expect(x.expandDims().matMul(x, { transposeA: true }).shape).toEqual([1, 3, 3]);
  const i = tf.ops.Complex([[[0]]], [[[1]]]);
  expect(tf.ops.Real(i.matMul(i, { transposeA: true })).item()).toBe(-1);
});

test("methods rearrange, join and cut", () => {
  const x = matrix();
  expect(x.flatten().toArray()).toEqual([1, 2, 3, 4, 5, 6]);
  expect(flat(x.transpose())).toEqual([1, 4, 2, 5, 3, 6]);
  const padded = x.expandDims(-1).expandDims();
  expect(padded.transpose([1, 0, 3, 2]).shape).toEqual([2, 1, 1, 3]);
  expect([padded.squeeze(), padded.squeeze(0), padded.squeeze([])].map((y) => y.rank)).toEqual([2, 3, 4]);
  expect(x.tile([2, 1]).shape).toEqual([4, 3]);
  expect(x.broadcastTo([5, 2, 3]).shape).toEqual([5, 2, 3]);
  expect(flat(x.gather([2, 0], 1))).toEqual([3, 1, 6, 4]);
  expect([x.concat(x), x.concat([x, x], 1), x.concat([])].flatMap((y) => y.shape)).toEqual([
    4, 3, 2, 9, 2, 3,
  ]);
  expect(x.split(2).map(flat).join(" ")).toBe("1,2,3 4,5,6");
  expect(x.split([1, -1], 1).map(flat).join(" ")).toBe("1,4 2,3,5,6");
  expect(x.unstack(-1).map(flat).join(" ")).toBe("1,4 2,5 3,6");
});

test("cast converts values, and bitcast keeps bytes", () => {
  expect(tf.tensor(1).cast("int64").item()).toBe(1n);
  expect(tf.tensor(1).bitcast("int32").item()).toBe(0x3f800000);
});

test("methods of several ops leave only their result", () => {
  const [x, unranked] = [matrix(), withUnknownRank(matrix())];
  const before = settledMemory().tensors;
  for (const result of [
    x.softmax(0),
    x.clip([0, 0, 0], 1),
    x.slice("1:"),
    unranked.sum(),
    unranked.transpose(),
  ]) {
    result.dispose();
  }
  expect(tf.memory().tensors).toBeLessThanOrEqual(before);
});

test("transpose counts a negative axis from the end", () => {
  expect(
    tf
      .tensor([[1, 2]])
      .transpose([-1, 0])
      .toArray(),
  ).toEqual([[1], [2]]);
});
