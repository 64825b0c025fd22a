import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import * as tf from "../../mod.ts";
import { scratch } from "../support/process.ts";
import { expectError } from "../support/shared.ts";

const types = (graph) =>
  graph
    .operations()
    .map(({ type }) => type)
    .sort();

function sample() {
  const graph = new tf.Graph();
  graph.build(() => {
    const hidden = tf.ops.Neg(tf.placeholder("float32", { name: "x", shape: [null] }).neg(), {
      name: "hidden",
    });
    tf.ops.Mul(hidden, tf.constant(2).add(3), { name: "y" });
  });
  return graph;
}

function run(graph, feeds) {
  using session = new tf.Session(graph);
  using y = session.run("y", feeds);
  return y.toArray();
}

test("strip keeps what the outputs need, and cuts at the inputs", () => {
  using graph = sample();
  using head = tf.optimize.strip(graph.toBytes(), ["hidden"]);
  expect(types(head)).toEqual(["Neg", "Neg", "Placeholder"]);
  using tail = tf.optimize.strip(graph, ["y"], { inputs: ["hidden"] });
  expect(types(tail)).not.toContain("Neg");
  expect(run(tail, { hidden: [2] })).toEqual([10]);
});

test("Grappler runs only the passes that are named", () => {
  using graph = sample();
  using folded = tf.optimize.foldConstants(graph);
  expect(types(folded)).toEqual(["Const", "Mul", "Neg", "Neg", "Placeholder"]);
  using all = tf.optimize.grappler(graph);
  expect(types(all)).toEqual(["Const", "Mul", "Placeholder"]);
  expect(run(all, { x: [1, 2] })).toEqual([5, 10]);
});

test("an unknown pass is refused", () => {
  using graph = sample();
  expectError(
    () => tf.optimize.grappler(graph, { passes: ["constfld"] }),
    "INVALID_ARGUMENT",
    /mean "constfold"/,
  );
});

test("optimizing has none of the graph's effects, and keeps them", () => {
  using dir = scratch();
  using graph = new tf.Graph();
  const writes = graph.collect(() => tf.ops.WriteFile(dir.file("effect"), "text"));
  graph.build(() => tf.controlDependencies(writes, () => tf.ops.Identity(1, { name: "y" })));
  using optimized = tf.optimize.grappler(graph);
  expect(existsSync(dir.file("effect"))).toBe(false);
  expect(run(optimized, {})).toBe(1);
  expect(existsSync(dir.file("effect"))).toBe(true);
});

test("variables that are read in a branch inside a loop are frozen", () => {
  using dir = scratch();
  using weights = new tf.Variable([1, 10, 100]);
  const add = (i, sum) =>
    tf.cond(
      i.greater(0),
      () => sum.add(tf.ops.GatherV2(weights, i, 0)),
      () => sum,
    );
  const fn = ({ n }) => ({
    y: tf.whileLoop(
      (i) => i.less(n),
      (i, sum) => [i.add(1), add(i, sum)],
      [tf.constant(0, { dtype: "int32" }), tf.constant(0)],
    )[1],
  });
  tf.saveModel(dir.file("model"), {
    signatures: { serving_default: { fn, inputs: { n: { dtype: "int32", shape: [] } } } },
  });
  using frozen = tf.optimize.freeze(dir.file("model"));
  using optimized = tf.optimize.grappler(frozen);
  for (const graph of [frozen, optimized]) {
    expect(types(graph).join()).toMatch(/While/);
    expect(run(graph, { n: 3 })).toBe(110);
  }
});
