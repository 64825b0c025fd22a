import { expect, test } from "bun:test";
import { writeFileSync } from "node:fs";
import * as tf from "../../mod.ts";
import { scratch } from "../support/process.ts";

const { ops } = tf;
const FLOAT = { dtype: "float32" };

/** Builds a graph, and gives a function that runs one fetch, or one target, of it. */
function built(build) {
  using graph = new tf.Graph();
  graph.build(build);
  const session = new tf.Session(graph);
  return {
    fetch: (name, feeds) => session.run([name], feeds)[0].toArray(),
    run: (target, feeds) => session.run([], feeds, { targets: [target] }),
    [Symbol.dispose]: () => session.dispose(),
  };
}

test("TensorArrayV3 gathers what was written", () => {
  using graph = built(() => {
    const { handle, flow } = ops.TensorArrayV3(2, FLOAT);
    const written = ops.TensorArrayWriteV3(
      handle,
      1,
      [3, 4],
      ops.TensorArrayWriteV3(handle, 0, [1, 2], flow),
    );
    ops.TensorArrayGatherV3(handle, [1, 0], written, { ...FLOAT, name: "out" });
  });
  expect(graph.fetch("out")).toEqual([
    [3, 4],
    [1, 2],
  ]);
});

test("TensorArrayV2 reads what was written", () => {
  using graph = built(() => {
    const handle = ops.TensorArrayV2(1, FLOAT);
    ops.TensorArrayReadV2(handle, 0, ops.TensorArrayWriteV2(handle, 0, [5], 0), { ...FLOAT, name: "out" });
  });
  expect(graph.fetch("out")).toEqual([5]);
});

for (const suffix of ["", "V2"]) {
  test(`MutableHashTable${suffix} keeps its entries from run to run`, () => {
    using graph = built(() => {
      const table = ops[`MutableHashTable${suffix}`]({ key_dtype: "string", value_dtype: "int64" });
      ops[`LookupTableInsert${suffix}`](table, ["a"], [7n], { name: "insert" });
      ops[`LookupTableFind${suffix}`](table, ["a", "b"], -1n, { name: "find" });
    });
    expect(graph.fetch("find")).toEqual([-1n, -1n]);
    graph.run("insert");
    expect(graph.fetch("find")).toEqual([7n, -1n]);
  });
}

test("ConditionalAccumulator averages the gradients that it was given", () => {
  using graph = built(() => {
    const accumulator = ops.ConditionalAccumulator({ ...FLOAT, shape: [1] });
    ops.AccumulatorApplyGradient(accumulator, 0, tf.placeholder("float32", { name: "g" }), { name: "apply" });
    ops.AccumulatorTakeGradient(accumulator, 2, { ...FLOAT, name: "take" });
  });
  for (const g of [[1], [5]]) graph.run("apply", { g });
  expect(graph.fetch("take")).toEqual([3]);
});

test("TemporaryVariable is assigned, added to and destroyed within a run", () => {
  using graph = built(() => {
    const variable = ops.TemporaryVariable({ ...FLOAT, shape: [2], var_name: "t" });
    const sum = ops.AssignAdd(ops.Assign(variable, [1, 2]), [10, 10]);
    ops.DestroyTemporaryVariable(sum, { var_name: "t", name: "out" });
  });
  expect([graph.fetch("out"), graph.fetch("out")]).toEqual([
    [11, 12],
    [11, 12],
  ]);
});

test("two VarHandleOps with no shared name are two variables", () => {
  using graph = built(() => {
    for (const [name, value] of [
      ["a", 1],
      ["b", 2],
    ]) {
      const handle = ops.VarHandleOp({ ...FLOAT, shape: [] });
      ops.AssignVariableOp(handle, value, { name: `set_${name}` });
      ops.ReadVariableOp(handle, { ...FLOAT, name });
    }
  });
  graph.run("set_a");
  graph.run("set_b");
  expect([graph.fetch("a"), graph.fetch("b")]).toEqual([1, 2]);
});

test("AccumulateNV2 and ParallelConcat, which the session rewrites, run", () => {
  using graph = built(() => {
    ops.AccumulateNV2(
      [
        [1, 2],
        [3, 4],
        [5, 6],
      ],
      { shape: [2], name: "sum" },
    );
    ops.ParallelConcat([[[1, 2]], [[3, 4]]], { shape: [2, 2], name: "rows" });
  });
  expect(graph.fetch("sum")).toEqual([9, 12]);
  expect(graph.fetch("rows")).toEqual([
    [1, 2],
    [3, 4],
  ]);
});

test("ImmutableConst maps a file", () => {
  using dir = scratch();
  writeFileSync(dir.file("region"), new Uint8Array(Float32Array.of(1.5, 2.5).buffer));
  using graph = built(() => {
    ops.Neg(ops.ImmutableConst({ ...FLOAT, shape: [2], memory_region_name: dir.file("region") }), {
      name: "out",
    });
  });
  expect(graph.fetch("out")).toEqual([-1.5, -2.5]);
});

test("PlaceholderWithDefault gives its default unless it is fed", () => {
  using graph = built(() =>
    ops.Neg(ops.PlaceholderWithDefault([1], { shape: [null], name: "x" }), { name: "y" }),
  );
  expect([graph.fetch("y"), graph.fetch("y", { x: [2, 3] })]).toEqual([[-1], [-2, -3]]);
});

test("a queue hands out its elements in order", () => {
  using graph = built(() => {
    const component_types = ["int32"];
    const queue = ops.FIFOQueueV2({ component_types, shapes: [[]] });
    ops.QueueEnqueueManyV2(queue, [[4, 5, 6]], { Tcomponents: component_types, name: "fill" });
    ops.QueueDequeueV2(queue, { component_types, name: "next" });
    ops.QueueSizeV2(queue, { name: "size" });
  });
  graph.run("fill");
  expect(["next", "next", "size"].map((name) => graph.fetch(name))).toEqual([4, 5, 1]);
});

test("infeed and outfeed nodes can be built, though no CPU runs them", () => {
  using graph = new tf.Graph();
  const tuple = graph.build(() => {
    ops.InfeedEnqueue([1, 2], { shape: [2] });
    ops.OutfeedEnqueue(ops.InfeedDequeue({ ...FLOAT, shape: [2] }));
    ops.OutfeedDequeue({ ...FLOAT, shape: [2] });
    return ops.InfeedDequeueTuple({ dtypes: ["int32", "float32"], shapes: [[], [3]] });
  });
  expect(tuple.map(({ dtype, shape }) => [dtype, shape])).toEqual([
    ["int32", []],
    ["float32", [3]],
  ]);
  expect(graph.operations().filter(({ type }) => /feed/.test(type)).length).toBe(5);
});
