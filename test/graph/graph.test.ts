import { expect, test } from "bun:test";
import * as tf from "../../mod.ts";
import { expectError } from "../support/shared.ts";

const input = (name, shape = [2], dtype = "float32") => tf.ops.Placeholder({ dtype, shape, name });

function run(graph, fetch, feeds = {}) {
  using session = new tf.Session(graph);
  return session.run(fetch, feeds).toArray();
}

test("scopes give names, control inputs, devices and colocation", () => {
  using graph = new tf.Graph();
  const y = graph.build(() => {
    const x = input("x");
    tf.nameScope("layer", () => tf.ops.Neg(x));
    return tf.nameScope("layer", () =>
      tf.controlDependencies(["layer/Neg"], () => tf.colocateWith(x, () => tf.ops.Neg(x))),
    );
  });
  const node = graph.operation(y);
  expect(node.name).toBe("layer_1/Neg");
  expect(node.controlInputs.map(({ name }) => name)).toEqual(["layer/Neg"]);
  expect(node.attr("_class")).toEqual(["loc:@x"]);
});

test("shapes are refined, and never contradicted", () => {
  using graph = new tf.Graph();
  const x = graph.build(() => input("x", null));
  graph.setShape(x, [null, 3]);
  graph.setShape("x", [2, -1]);
  expect(x.shape).toEqual([2, 3]);
  expectError(() => graph.setShape(x, [4, 3]), "INVALID_ARGUMENT", /x:0/);
  expectError(() => graph.setShape(x, [-2, 3]), "INVALID_ARGUMENT", /-2/);
});

test("a value is found where constants and static shapes settle it", () => {
  using graph = new tf.Graph();
  const [x, shape, sum] = graph.build(() => [
    input("x"),
    tf.ops.Shape(graph.tensor("x")),
    tf.constant([1, 2]).add(1),
  ]);
  expect(graph.constantValue(x)).toBeUndefined();
  expect(graph.constantValue(shape).toArray()).toEqual([2]);
  expect(graph.constantValue(sum).toArray()).toEqual([2, 3]);
});

test("ref types run, and a ref input takes only a reference", () => {
  using graph = new tf.Graph();
  const assign = graph.build(() =>
    tf.ops.Assign(tf.ops.VariableV2({ dtype: "float32", shape: [2] }), input("x")),
  );
  expectError(() => graph.operation(assign).updateInput(0, "x"), "INVALID_ARGUMENT", /reference/);
  expect(run(graph, assign, { x: [1, 2] })).toEqual([1, 2]);
});

test("what would crash C is refused", () => {
  using graph = new tf.Graph();
  using other = new tf.Graph();
  const x = graph.build(() => input("x"));
  expectError(() => graph.tensor("x:1"), "OUT_OF_RANGE", /1 output/);
  expectError(() => graph.operation("y"), "NOT_FOUND");
  expectError(() => other.build(() => tf.ops.Neg(x)), "INVALID_ARGUMENT", /another graph/);
  expectError(() => other.setShape(x, [2]), "INVALID_ARGUMENT", /another graph/);
  expectError(() => graph.build(() => input("x")), "INVALID_ARGUMENT", /already/);
  expectError(() => graph.build(() => input("z", [-2])), "INVALID_ARGUMENT");
});

test("a disposed graph refuses every use, and its session goes on", () => {
  const graph = new tf.Graph();
  const y = graph.build(() => tf.ops.Neg(input("x"), { name: "y" }));
  const node = graph.operation(y);
  expect(`${graph} ${node}`).toBe("Graph(2 nodes: x, y) Operation(y = Neg(x:0) -> float32 [2])");
  const session = new tf.Session(graph);
  graph.dispose();
  graph.dispose();
  expect(session.run("y", { x: [1, 2] }).toArray()).toEqual([-1, -2]);
  session.dispose();
  const uses = [
    () => graph.toBytes(),
    () => graph.functions(),
    () => y.shape,
    () => node.attrs,
    () => node.consumers(),
    () => node.controlInputs,
    () => node.setDevice(""),
    () => node.removeControlInputs(),
    () => node.clearAttr("_a"),
  ];
  for (const use of uses) expectError(use, "FAILED_PRECONDITION", /disposed/);
  expect(`${graph} ${node}`).toMatch(/disposed.*disposed/);
});
