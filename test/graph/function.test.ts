import { expect, test } from "bun:test";
import * as tf from "../../mod.ts";
import { expectError } from "../support/shared.ts";

const input = (name, shape = [2], dtype = "float32") => tf.ops.Placeholder({ dtype, shape, name });

function run(graph, fetch, feeds = {}) {
  using session = new tf.Session(graph);
  return session.run(fetch, feeds).toArray();
}

function doubler(name, options = {}) {
  using graph = new tf.Graph();
  const y = graph.build(() => tf.ops.Mul(input("x"), 2));
  graph.build(() => input("unrelated"));
  return graph.toFunction(name, { inputs: ["x"], outputs: [y], ...options });
}

const callThroughAttr = (x, f) => tf.ops.PartitionedCall([x], { Tout: ["float32"], f })[0];

test("a function outlives its graph, and its FunctionDef is read back", () => {
  using fn = doubler("double_a", { outputNames: ["twice"] });
  expect(fn.signature.outputs.map(({ name }) => name)).toEqual(["twice"]);
  using copy = tf.GraphFunction.from(fn.toBytes());
  expect(copy.call([[1, 2]])[0].toArray()).toEqual([2, 4]);
  expectError(() => tf.GraphFunction.from(fn.toBytes().subarray(0, 9)), "INVALID_ARGUMENT");
});

test("a function is a func attr, eagerly and in a graph that outlives it", () => {
  const fn = doubler("double_b");
  expect(callThroughAttr(tf.tensor([1, 2]), fn).toArray()).toEqual([2, 4]);
  using graph = new tf.Graph();
  const y = graph.build(() => callThroughAttr(input("x"), fn));
  fn.dispose();
  expect(run(graph, y, { x: [3, 4] })).toEqual([6, 8]);
});

test("imported functions are listed, and go along with those that call them", () => {
  function exported() {
    using inner = doubler("double_c");
    using middle = new tf.Graph();
    using outer = middle.toFunction("outer_c", {
      inputs: ["x"],
      outputs: [middle.build(() => callThroughAttr(input("x"), inner))],
    });
    using graph = new tf.Graph();
    graph.build(() => tf.ops.Neg(outer.call([input("x")])[0], { name: "y" }));
    return graph.toBytes();
  }
  using graph = tf.Graph.from(exported());
  const library = graph.functions();
  expect(library.map(({ name }) => name)).toEqual(["double_c", "outer_c"]);
  expect(library[1].call([[1, 2]])[0].toArray()).toEqual([2, 4]);
  for (const fn of library) fn.dispose();
  using whole = graph.toFunction("whole_c", { inputs: ["x"], outputs: ["y"] });
  graph.dispose();
  expect(whole.call([[1, 2]])[0].toArray()).toEqual([-2, -4]);
});

test("a function is generic in a dtype", () => {
  using fn = doubler("double_d", { placeholders: { T: "float32" } });
  expect(fn.call([tf.tensor([1n, 2n])])[0].toArray()).toEqual([2n, 4n]);
  using graph = new tf.Graph();
  const [y] = graph.build(() => fn.call([input("x", [2], "float64")]));
  expect(y.dtype).toBe("float64");
  expect(run(graph, y, { x: [0.1, 1] })).toEqual([0.2, 2]);
});

test("a function leaves a node's attr to its caller", () => {
  using graph = new tf.Graph();
  const y = graph.build(() => tf.ops.LeakyRelu(input("x"), { alpha: 0.5, name: "leaky" }));
  using fn = graph.toFunction("leaky_e", {
    inputs: ["x"],
    outputs: [y],
    placeholders: { slope: { node: y, attr: "alpha" } },
  });
  expect(fn.call([[-4, 1]], { slope: 0.25 })[0].toArray()).toEqual([-1, 1]);
  expect(fn.call([[-4, 1]])[0].toArray()).toEqual([-2, 1]);
});

test("a control output runs though no output needs it", () => {
  using graph = new tf.Graph();
  const check = graph.build(() => tf.ops.CheckNumerics(input("x"), { message: "not finite" }));
  using fn = graph.toFunction("checked_f", { inputs: ["x"], outputs: ["x"], controlOutputs: [check] });
  expectError(() => fn.call([[NaN, 1]]), "INVALID_ARGUMENT", /not finite/);
});

test("a function that cannot be made says why", () => {
  expectError(() => doubler("f", { inputs: [] }), "INVALID_ARGUMENT", /placeholder x/);
  expectError(() => doubler("f", { outputNames: [] }), "INVALID_ARGUMENT", /1 names/);
  expectError(() => doubler("f", { nodes: [] }), "INVALID_ARGUMENT", /Mul/);
  expectError(() => doubler("f", { inputs: ["x", "x"] }), "INVALID_ARGUMENT", /more than once/);
  expectError(() => doubler("Mul"), "INVALID_ARGUMENT", /an op has that name/);
});
