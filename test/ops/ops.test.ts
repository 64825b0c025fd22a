import { describe, expect, test } from "bun:test";
import * as tf from "../../mod.ts";
import { settledMemory } from "../support/memory.ts";
import { expectError } from "../support/shared.ts";

const refuses = (action, pattern) => expectError(action, "INVALID_ARGUMENT", pattern);
const { ops } = tf;

describe("calls", () => {
  test("give a tensor, a list, a tuple or nothing", () => {
    expect(ops.Neg(1)).toBeInstanceOf(tf.Tensor);
    expect(ops.Split(0, [1, 2], { num_split: 1 }).map((x) => x.toArray())).toEqual([[1, 2]]);
    expect(ops.NoOp()).toBeUndefined();
    const top = ops.TopKV2([3, 9, 5], 2);
    expect(top.values).toBe(top[0]);
    expect(top.indices.toArray()).toEqual([1, 2]);
    expect(Object.keys(top)).toEqual(["0", "1"]);
    top[Symbol.dispose]();
    expect(top.map((x) => x.disposed)).toEqual([true, true]);
  });

  test("by name always give one entry for each output", () => {
    expect(tf.call("add_v2", { y: 2, x: 1 })[0].item()).toBe(3);
    expect(tf.call("ADDN", [[1, 2]]).sum.item()).toBe(3);
    expect(tf.call("Unpack", [[1, 2]], { num: 2 }).map((list) => list.length)).toEqual([2]);
    expect(tf.call("NoOp").length).toBe(0);
  });

  test("with the wrong arguments say what the op takes", () => {
    refuses(() => ops.AddV2(1), /input y is missing/);
    refuses(() => ops.AddV2(1, 2, 3), /2 inputs \(x, y\).*3 stands in the attrs' place/);
    refuses(() => ops.AddN(tf.tensor([1])), /inputs is a list/);
    refuses(() => tf.call("TopKV2", { inptu: [1], k: 1 }), /Did you mean "input"/);
    refuses(() => ops.TopKV2([1], 1, { k: 1 }), /It is an input/);
  });

  test("see changes to an attrs object that is used again", () => {
    const attrs = { squeeze_dims: [0] };
    using x = tf.tensor([[[1], [2]]]);
    expect(ops.Squeeze(x, attrs).shape).toEqual([2, 1]);
    attrs.squeeze_dims[0] = 2;
    expect(ops.Squeeze(x, attrs).shape).toEqual([1, 2]);
    attrs.squeeze_dims = undefined;
    expect(ops.Squeeze(x, attrs).shape).toEqual([2]);
    attrs.stray = 1;
    refuses(() => ops.Squeeze(x, attrs), /unknown attr "stray"/);
  });

  test("stay right through more attr values than are remembered", () => {
    for (let i = 0; i < 100; i++)
      expect(ops.LeakyRelu(-1, { alpha: (i % 40) + 1 }).item()).toBe(-(i % 40) - 1);
  });

  test("that fail leave no tensor behind", () => {
    using x = tf.tensor([[1, 2]]);
    const gone = tf.tensor(1);
    gone.dispose();
    for (const fail of [
      () => ops.MatMul(x, [[1, 2]]),
      () => ops.AddN([[[1]], [["a"]]]),
      () => ops.AddV2([[1]], gone),
      () => ops.Neg([[1]], { a: 1 }),
    ]) {
      const before = settledMemory().tensors;
      expect(fail).toThrow(tf.TensorFlowError);
      expect(tf.memory().tensors).toBeLessThanOrEqual(before);
    }
    expect(ops.MatMul(x, [[1], [2]]).item()).toBe(5);
  });
});

describe("tf.ops", () => {
  test("behaves as an object", async () => {
    const { AddV2 } = ops;
    expect(AddV2).toBe(ops.AddV2);
    expect(AddV2.name).toBe("AddV2");
    expect(["MatMul" in ops, "Nope" in ops, "then" in ops, Object.hasOwn(ops, "Neg")]).toEqual([
      true,
      false,
      false,
      true,
    ]);
    expect(Object.keys(ops)).toEqual(tf.opNames());
    expect((await ops) === ops).toBe(true);
    expect(Reflect.set(ops, "Neg", 1)).toBe(false);
  });

  test("suggests the op that was meant", () => {
    for (const name of ["MatMull", "matMul", "mat_mul"])
      expectError(() => ops[name], "NOT_FOUND", /Did you mean "MatMul"/);
  });
});

describe("errors", () => {
  test("say what was attempted, what was found and what to do", () => {
    const error = refuses(
      () => ops.MatMul([[1]], [[1]], { transposeA: true }),
      /^Cannot run MatMul: unknown attr "transposeA"\. Did you mean "transpose_a"\?$/,
    );
    expect(error.op).toBe("MatMul");
    refuses(
      () => ops.BitwiseAnd(tf.tensor(1), 1),
      /^Cannot run BitwiseAnd: x is float32, and T must be one of int8, int16, int32, int64, uint8, uint16, uint32, uint64$/,
    );
  });

  test("from a kernel come without Python's markers", () => {
    refuses(() => ops.MatMul([[1, 2]], [[1, 2]]), /^Cannot run MatMul: [^{]*$/);
  });

  test("for a ref-typed op ask for a graph", () => {
    expectError(() => ops.VariableV2({ dtype: "float32", shape: [] }), "FAILED_PRECONDITION", /need a graph/);
    expectError(() => ops.Assign(1, 2), "FAILED_PRECONDITION", /need a graph/);
  });

  test("for a missing kernel say so", () => {
    expectError(() => ops.TPUOrdinalSelector(), "NOT_FOUND", /no kernel/);
    expectError(
      () => ops.Cholesky(tf.tensor([[1]], { dtype: "float16" })),
      "NOT_FOUND",
      /no kernel for T=float16/,
    );
  });
});
