import { expect, test } from "bun:test";
import * as tf from "../../mod.ts";
import { expectError } from "../support/shared.ts";

const input = (name, shape = [2], dtype = "float32") => tf.ops.Placeholder({ dtype, shape, name });

function run(graph, fetch, feeds = {}) {
  using session = new tf.Session(graph);
  return session.run(fetch, feeds).toArray();
}

test("gradients are added to an imported graph", () => {
  using source = new tf.Graph();
  source.build(() => tf.ops.Square(input("x"), { name: "y" }));
  using graph = tf.Graph.from(source.toBytes());
  const [dx, again] = graph.gradients("y", ["x", "x"]);
  expect(run(graph, dx, { x: [1, 3] })).toEqual([2, 6]);
  expect(again.name).toBe(dx.name);
  const [scaled] = graph.gradients("y", "x", {
    upstream: graph.build(() => tf.constant([10, 1])),
    prefix: "back",
  });
  expect(scaled.name).toMatch(/^back\//);
  expect(run(graph, scaled, { x: [1, 3] })).toEqual([20, 6]);
  expect(run(graph, graph.gradients(scaled, "x")[0], { x: [1, 3] })).toEqual([20, 2]);
});

test("a source that is unconnected or stopped gets null", () => {
  using graph = new tf.Graph();
  const y = graph.build(() => tf.ops.Mul(input("x"), tf.ops.StopGradient(input("stopped"))));
  graph.build(() => input("apart"));
  expect(graph.gradients(y, ["apart", "x", "stopped"]).map((gradient) => gradient === null)).toEqual([
    true,
    false,
    true,
  ]);
  expect(graph.gradients(y, "apart")).toEqual([null]);
});

test("a wrong upstream gradient, and an op with no rule, are refused", () => {
  using graph = new tf.Graph();
  const [y, long] = graph.build(() => [tf.ops.BesselJ0(input("x")), input("long", [3])]);
  expectError(() => graph.gradients(y, "x", { upstream: [] }), "INVALID_ARGUMENT", /upstream has 0/);
  expectError(() => graph.gradients(y, "x", { upstream: long }), "INVALID_ARGUMENT", /\[3\].*\[2\]/);
  expectError(() => graph.gradients(y, "x"), "NOT_FOUND", /BesselJ0/);
});
