import { expect, test } from "bun:test";
import * as tf from "../../mod.ts";
import { expectError } from "../support/shared.ts";

const input = (name, shape = [2], dtype = "float32") => tf.ops.Placeholder({ dtype, shape, name });

function run(graph, fetch, feeds = {}) {
  using session = new tf.Session(graph);
  return session.run(fetch, feeds).toArray();
}

function chain() {
  const graph = new tf.Graph();
  graph.build(() => {
    const a = input("a");
    input("b");
    input("long", [3]);
    input("int", [2], "int32");
    tf.ops.Neg(tf.ops.AddN([a, a], { name: "sum" }), { name: "neg" });
    tf.ops.LeakyRelu(a, { alpha: 0.5, name: "leaky" });
    tf.ops.Sum(input("m", [2, 2]), 0, { name: "total" });
    tf.constant([1, 2], { name: "c" });
  });
  return graph;
}

test("attrs of every kind read back as plain values", () => {
  using graph = chain();
  expect(graph.operation("a").attrs).toEqual({ dtype: "float32", shape: [2] });
  expect(graph.operation("c").attr("value")).toMatchObject({ dtype: "float32", shape: [2] });
  const node = graph.operation("neg");
  const values = [
    "text",
    3,
    2n ** 60n,
    0.1,
    true,
    "int64",
    null,
    { name: "f" },
    ["a"],
    [1, 2],
    [0.5],
    [true],
    ["bool"],
    [[1, -1]],
    [{ name: "f" }],
  ];
  for (const value of values) {
    node.setAttr("_note", value);
    expect(node.attr("_note")).toEqual(value);
  }
  node.clearAttr("_note");
  expectError(() => node.attr("_note"), "NOT_FOUND");
});

test("an input is rewired", () => {
  using graph = chain();
  const readers = (name) =>
    graph
      .operation(name)
      .consumers()
      .map(({ operation, index }) => `${operation.name} ${index}`);
  expect(readers("a")).toEqual(["leaky 0", "sum 0", "sum 1"]);
  graph.operation("sum").updateInput(1, "b");
  expect(readers("b")).toEqual(["sum 1"]);
  expect(run(graph, "neg", { a: [1, 2], b: [10, 20] })).toEqual([-11, -22]);
});

test("attrs are set, and cleared to their defaults", () => {
  using graph = chain();
  graph.operation("leaky").setAttr("alpha", 0.25);
  expect(run(graph, "leaky", { a: [-4, 1] })).toEqual([-1, 1]);
  graph.operation("leaky").clearAttr("alpha");
  expect(graph.operation("leaky").attr("alpha")).toBe(0.2);
  graph.operation("c").setAttr("value", [5, 6]);
  expect(run(graph, "c")).toEqual([5, 6]);
});

test("control inputs and devices are changed", () => {
  using graph = chain();
  const [c, b] = [graph.operation("c"), graph.operation("b")];
  c.addControlInput("b");
  c.addControlInput(b);
  expect(c.controlInputs.map(({ name }) => name)).toEqual(["b"]);
  expect(b.controlOutputs[0]).toBe(c);
  c.removeControlInputs();
  expect(c.controlInputs).toEqual([]);
  c.setDevice("CPU:0");
  expect(c.device).toBe("/device:CPU:0");
  expect(run(graph, "c")).toEqual([1, 2]);
});

test("a wrong edit is refused, and changes nothing", () => {
  using graph = chain();
  using other = chain();
  const [sum, total, c] = ["sum", "total", "c"].map((name) => graph.operation(name));
  for (const index of [-1, 2, 0.5]) {
    expectError(() => sum.updateInput(index, "b"), "OUT_OF_RANGE");
    expectError(() => sum.consumers(index), "OUT_OF_RANGE");
  }
  expectError(() => total.setAttr("keepdims", true), "NOT_FOUND", /keep_dims/);
  const edits = [
    [() => sum.updateInput(0, "int"), /int32/],
    [() => sum.updateInput(0, "long"), /shapes/],
    [() => sum.updateInput(0, "neg"), /cycle/],
    [() => sum.updateInput(0, other.tensor("b")), /another graph/],
    [() => graph.operation("a").addControlInput("neg"), /cycle/],
    [() => sum.addControlInput(sum), /cycle/],
    [() => sum.setAttr("N", 3), /number of tensors/],
    [() => sum.setAttr("T", "int32"), /dtypes/],
    [() => sum.clearAttr("T"), /requires/],
    [() => total.setAttr("keep_dims", 1), /true or false/],
    [() => c.setAttr("value", [1, 2, 3]), /from \[2\] to \[3\]/],
    [() => c.setAttr("value", tf.tensor([1n, 2n])), /dtypes/],
    [() => c.setDevice("the fast one"), /device/],
  ];
  for (const [edit, message] of edits) expectError(edit, "INVALID_ARGUMENT", message);
  expect(graph.difference(other)).toBeUndefined();
});

test("an attr that would change a shape through a constant input is refused", () => {
  using graph = chain();
  expectError(() => graph.operation("total").setAttr("keep_dims", true), "INVALID_ARGUMENT", /shape/);
});
