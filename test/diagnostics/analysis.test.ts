import { describe, expect, test } from "bun:test";
import { join } from "node:path";
import * as tf from "../../mod.ts";
import { flopsOf } from "../../src/diagnostics/analysis/flops.ts";
import { expectError, hasShared, SHARED } from "../support/shared.ts";

const fixture = (name) => join(SHARED, "fixtures/models", name);
const input = (name, shape) => tf.placeholder("float32", { name, shape });
const opsOf = (bytes) => {
  using graph = tf.Graph.from(bytes);
  return graph.operations().map(({ type }) => type);
};

function layers(count) {
  const graph = new tf.Graph();
  graph.build(() => {
    let x = input("x", [null, 8]);
    for (let i = 0; i < count; i++)
      x = tf.ops.Relu(tf.ops.MatMul(x, new Array(8).fill(new Array(8).fill(1))));
  });
  return graph;
}

test("FLOPs follow the formulas", () => {
  const [x, w, y] = [
    [1, 8, 8, 3],
    [3, 3, 3, 4],
    [1, 6, 6, 4],
  ];
  const conv = 2 * 144 * 27;
  expect(
    flopsOf(
      "MatMul",
      { transpose_a: true },
      [
        [3, 2],
        [3, 5],
      ],
      [[2, 5]],
    ),
  ).toBe(60);
  expect(
    flopsOf(
      "BatchMatMulV2",
      {},
      [
        [7, 2, 3],
        [3, 5],
      ],
      [[7, 2, 5]],
    ),
  ).toBe(420);
  expect(
    flopsOf(
      "Einsum",
      { equation: "...ij,jk->...ik" },
      [
        [7, 2, 3],
        [3, 5],
      ],
      [[7, 2, 5]],
    ),
  ).toBe(420);
  expect(flopsOf("Conv2D", {}, [x, w], [y])).toBe(conv);
  expect(flopsOf("Conv2DBackpropFilter", {}, [x, [4], y], [w])).toBe(conv);
  expect(flopsOf("_MklNativeFusedConv2D", { fused_ops: ["BiasAdd", "Relu"] }, [x, w, [4]], [y])).toBe(
    conv + 288,
  );
  expect(flopsOf("Conv2D", {}, [x, w], [[null, 6, 6, 4]])).toBeUndefined();
  expect(flopsOf("Svd", {}, [[2, 2]], [[2]])).toBeUndefined();
});

describe("analyzeGraph", () => {
  test("gives the cost, memory and repeats of a graph", () => {
    using graph = layers(5);
    const analysis = tf.analyzeGraph(graph, { inputs: { x: [4, 8] } });
    expect(analysis.flops).toBe(5 * (2 * 4 * 8 * 8 + 32));
    expect(analysis.bytesMoved).toBe(5 * (4 * 128 + 256));
    expect(analysis.peakBytes).toBe(analysis.weightBytes + 3 * 128);
    expect(analysis.repeated[0]).toMatchObject({ pattern: "Relu(MatMul)", count: 5, size: 2 });
    expect(analysis.unestimated).toEqual([]);
    expect(JSON.parse(JSON.stringify(analysis))).toEqual(analysis);
    expect(String(analysis)).toContain("2,720 FLOPs");
  });

  test("says which nodes an open size leaves out", () => {
    using graph = layers(1);
    expect(tf.analyzeGraph(graph.toBytes()).unestimated.map(({ op }) => op)).toEqual([
      "Placeholder",
      "MatMul",
      "Relu",
    ]);
  });

  test("analyses a graph that has effects and no outputs", () => {
    using graph = new tf.Graph();
    graph.build(() => {
      const total = tf.ops.VarHandleOp({ dtype: "float32", shape: [3] });
      tf.ops.AssignAddVariableOp(total, input("x", [null]).exp());
    });
    expect(tf.analyzeGraph(graph, { inputs: { x: [3] } })).toMatchObject({ flops: 6, weightBytes: 12 });
  });

  test("refuses names and shapes that do not fit", () => {
    using graph = layers(1);
    expectError(() => tf.analyzeGraph(graph, { inputs: { y: [1] } }), "INVALID_ARGUMENT", /"x"/);
    expectError(() => tf.analyzeGraph(graph, { inputs: { x: [4, 9] } }), "INVALID_ARGUMENT", /must fit/);
    expectError(() => tf.analyzeGraph(7), "INVALID_ARGUMENT", /takes a Graph/);
  });

  test.skipIf(!hasShared)("sees inside a SavedModel's functions, from its path or loaded", () => {
    const inputs = { image: [2, 28, 28, 1] };
    const analysis = tf.analyzeGraph(fixture("mnist_cnn"), { inputs });
    const convolutions = analysis.nodes.filter(({ op }) => op === "Conv2D").map(({ flops }) => flops);
    expect(convolutions).toEqual([2 * (2 * 26 * 26 * 16) * 9, 2 * (2 * 11 * 11 * 32) * 9 * 16]);
    expect(analysis.outputs.output_0.shape).toEqual([2, 10]);
    expect(analysis.unestimated).toEqual([]);
    using model = tf.loadSavedModel(fixture("mnist_cnn"));
    expect(tf.analyzeGraph(model, { inputs })).toEqual(analysis);
  });

  test.skipIf(!hasShared)("says that a loop's body is counted once", () => {
    const { unestimated } = tf.analyzeGraph(fixture("lstm"), { inputs: { tokens: [2, 5] } });
    expect(unestimated.find(({ op }) => op.endsWith("While")).reason).toMatch(/counted once/);
  });
});

describe("collectGraphs", () => {
  test("gives a function's graphs before and after optimisation, however often it has run", () => {
    using twice = tf.compile((x) => x.neg().neg().exp());
    using x = tf.tensor([0, 0]);
    twice(x).dispose();
    for (let i = 0; i < 2; i++) {
      const { result, graphs, missed } = tf.collectGraphs(() =>
        tf.tidy(() => twice(twice(x).sub(1)).toArray()),
      );
      expect([result, graphs.length, missed]).toEqual([[1, 1], 1, []]);
      expect(opsOf(graphs[0].before)).toContain("Neg");
      expect(opsOf(graphs[0].after)).not.toContain("Neg");
      expect(tf.analyzeGraph(graphs[0].before).flops).toBe(6);
      expect(tf.analyzeGraph(graphs[0].after).unestimated).toEqual([]);
    }
  });

  test("leaves a seeded stream running, and names the function that it missed", () => {
    const stream = () => tf.compile(() => tf.ops.RandomUniform([2], { dtype: "float32", seed: 1, seed2: 2 }));
    const draw = (fn) => tf.tidy(() => fn().toArray());
    using plain = stream();
    using watched = stream();
    const first = draw(watched);
    const { result, missed } = tf.collectGraphs(() => draw(watched));
    expect([first, result, draw(watched)]).toEqual([draw(plain), draw(plain), draw(plain)]);
    expect(missed.length).toBe(1);
  });

  test("works for gradients and variables", () => {
    using weight = new tf.Variable(3);
    using square = tf.compile((x) => x.mul(x).mul(weight));
    const { result, graphs } = tf.collectGraphs(() => tf.tidy(() => tf.grad(square)(tf.tensor(2)).toArray()));
    expect([result, graphs.length]).toEqual([12, 2]);
  });
});
