import { describe, expect, test } from "bun:test";
import { encode } from "../../meta/protos/mod.ts";
import * as tf from "../../mod.ts";
import { Inlining, probeRunOptions } from "../../src/graph/session/inlining.ts";
import { settledMemory } from "../support/memory.ts";
import { expectError } from "../support/shared.ts";

const { ops } = tf;
const values = (tensors) => tensors.map((tensor) => tensor.toArray());

/** y = x * x for x of shape [?, 2], and z = y + b. The session is all that keeps the graph alive. */
function open(options = {}) {
  using graph = new tf.Graph();
  graph.build(() => {
    const x = ops.Placeholder({ dtype: "float32", shape: [null, 2], name: "x" });
    const b = ops.Placeholder({ dtype: "float32", shape: [], name: "b" });
    ops.AddV2(ops.Square(x, { name: "y" }), b, { name: "z" });
  });
  return new tf.Session(graph, options);
}

describe("run", () => {
  test("gives fetches in order, repeated ones as tensors of their own", () => {
    using session = open();
    using results = session.run(["z:0", "y", "y:0"], { "x:0": [[1, 2]], b: 1 });
    expect(values(results)).toEqual([[[2, 5]], [[1, 4]], [[1, 4]]]);
    results[1].dispose();
    expect(results[2].toArray()).toEqual([[1, 4]]);
    expect(session.run([])).toEqual([]);
  });

  test("takes tensors as keys, converts JS values exactly, and sees nodes added later", () => {
    using graph = new tf.Graph();
    using session = new tf.Session(graph);
    const n = graph.build(() => ops.Placeholder({ dtype: "int64" }));
    expect(session.run(n, [[n, 17378479]]).item()).toBe(17378479n);
    const s = graph.build(() => ops.Placeholder({ dtype: "string" }));
    using text = tf.tensor(["a\0b", "é".repeat(40)]);
    expect(session.run(s, new Map([[s, text]])).toArray()).toEqual(text.toArray());
    expect(session.run(s, [[s, []]]).shape).toEqual([0]);
    expectError(() => session.run(n, [[n, 1.5]]), "INVALID_ARGUMENT", /Cannot feed Placeholder:0/);
  });

  test("refuses a wrong feed, fetch or option, and leaks nothing", () => {
    using session = open();
    using ints = tf.tensor([[1, 2]], { dtype: "int32" });
    const before = settledMemory();
    const refused = (pattern, ...args) =>
      expectError(() => session.run(...args), "INVALID_ARGUMENT", pattern);
    refused(/x:0: it has shape .*2\], and the value has \[2\]/, ["y"], { b: 1, x: [1, 2] });
    refused(/it is float32, and the value is int32/, ["y"], { x: ints });
    refused(/x:0: it is given twice/, ["y"], { x: [[1, 2]], "x:0": [[1, 2]] });
    refused(/must feed a value/, ["y"]);
    refused(/feeds must be/, ["y"], [[[1, 2]]]);
    refused(/fetches must be an array/, undefined);
    refused(/timeout must be/, ["y"], {}, { timeout: 0 });
    refused(/Did you mean "targets"/, ["y"], {}, { target: [] });
    expectError(() => session.run(["why"]), "NOT_FOUND", /why/);
    expect(() => session.run(["y:1"])).toThrow(/1 output/);
    expect(tf.memory()).toEqual(before);
  });

  test("results belong to tidy", () => {
    using session = open();
    const before = settledMemory();
    tf.tidy(() => void session.run(["y", "x"], { x: [[1, 2]] }));
    expect(tf.memory()).toEqual(before);
  });

  test("a fetched ref variable does not change with later assignments", () => {
    using graph = new tf.Graph();
    graph.build(() => {
      const v = ops.VariableV2({ dtype: "float32", shape: [2], name: "v" });
      ops.Assign(v, [1, 2], { name: "init" });
      ops.AssignAdd(v, [10, 10], { name: "add" });
      ops.Identity(v, { name: "read" });
    });
    using session = new tf.Session(graph);
    expectError(() => session.run(["read"]), "FAILED_PRECONDITION", /uninitialized/);
    session.run([], {}, { targets: [graph.operation("init")] });
    using early = session.run(["v", "read"]);
    session.run([], {}, { targets: ["add"] });
    expect(values(early).flat()).toEqual([1, 2, 1, 2]);
    expect(session.run("v").toArray()).toEqual([11, 12]);
  });

  test("a resource handle stays inside the session", () => {
    using graph = new tf.Graph();
    graph.build(() => ops.VarHandleOp({ dtype: "float32", shape: [], name: "v" }));
    using session = new tf.Session(graph);
    expectError(() => session.run(["v"]), "INVALID_ARGUMENT", /resource handle/);
  });

  test("a timeout ends a run that waits", () => {
    using graph = new tf.Graph();
    const types = { component_types: ["int32"] };
    const [item] = graph.build(() => ops.QueueDequeueV2(ops.FIFOQueueV2(types), types));
    using session = new tf.Session(graph);
    expectError(() => session.run([item], {}, { timeout: 10 }), "DEADLINE_EXCEEDED");
  });

  test("metadata holds what the run options ask for", () => {
    using session = open();
    const nodes = [];
    const onMetadata = ({ step_stats }) => nodes.push(...step_stats.dev_stats[0].node_stats);
    session.run(["y"], { x: [[1, 2]] }, { options: { trace_level: 3 }, timeout: 60_000, onMetadata });
    expect(nodes.map((node) => node.node_name)).toContain("y");
  });
});

test("config is laid over the settings, and a bad one or a bad target is refused", () => {
  using session = open({ config: { device_count: { CPU: 3 } } });
  expect(session.devices().filter(({ type }) => type === "CPU")).toHaveLength(3);
  expectError(() => open({ config: Uint8Array.of(255) }), "INVALID_ARGUMENT", /ConfigProto/);
  expectError(() => open({ target: "nonsense" }), "NOT_FOUND", /Cannot create a session/);
  expectError(() => new tf.Session({}), "INVALID_ARGUMENT", /takes a Graph/);
});

test("a prepared run takes values in order, and ends with its session", () => {
  const session = open();
  const step = session.prepare(["z"], ["x", "b"]);
  expectError(() => step.run([[[1, 2]], [1]]), "INVALID_ARGUMENT", /b:0/);
  expectError(() => step.run([1]), "INVALID_ARGUMENT", /\[x:0, b:0\]/);
  const results = [0, 1].map((b) => step.run([[[1, 2]], b])[0]);
  session.dispose();
  session.dispose();
  expect(values(results)).toEqual([[[1, 4]], [[2, 5]]]);
  for (const use of [() => step.run([[[1, 2]], 0]), () => session.run(["y"]), () => session.devices()])
    expectError(use, "FAILED_PRECONDITION", /Session: it has been disposed/);
});

describe("a partial run", () => {
  test("is fed and fetched in stages, and survives a wrong one", () => {
    using session = open();
    using partial = session.partialRun(["y", "z"], ["x", "b"]);
    expect(values(partial.run(["y"], { x: [[1, 2]] }))).toEqual([[[1, 4]]]);
    expectError(() => partial.run(["y"]), "INVALID_ARGUMENT", /Left to fetch: z:0/);
    expectError(() => partial.run(["z"]), "INVALID_ARGUMENT", /can't be computed/);
    expect(values(partial.run(["z"], { b: 5 }))).toEqual([[[6, 9]]]);
  });

  test("may be left unfinished", () => {
    const session = open();
    using partial = session.partialRun(["y", "z"], ["x", "b"]);
    partial.run([], { x: [[1, 2]] });
    session.dispose();
    expectError(() => partial.run(["y"]), "FAILED_PRECONDITION", /disposed/);
  });
});

test("a prepared run stays right after it has moved to the calling thread", async () => {
  using session = open();
  const step = session.prepare(["z"], ["x", "b"]);
  const biases = Array.from({ length: 50 }, (_, b) => b);
  const expected = biases.map((b) => [[1 + b, 4 + b]]);
  expect(values(biases.map((b) => step.run([[[1, 2]], b])[0]))).toEqual(expected);
  const runs = biases.map((b) => step.runAsync([[[1, 2]], b]));
  expect(values((await Promise.all(runs)).flat())).toEqual(expected);
});

test("a short run of plain kernels may use the calling thread, and one with a queue may not", () => {
  using session = open();
  const suits = (on, ...args) => {
    const inlining = Object.assign(new Inlining(), { lastMs: 0 });
    const onMetadata = (metadata) => inlining.examine(encode("RunMetadata", metadata));
    on.run(...args, { options: probeRunOptions(), onMetadata });
    return inlining.suitsSync();
  };
  expect(suits(session, ["y"], { x: [[1, 2]] })).toBe(true);
  using graph = new tf.Graph();
  const size = graph.build(() => ops.QueueSizeV2(ops.FIFOQueueV2({ component_types: ["int32"] })));
  using waiting = new tf.Session(graph);
  expect(suits(waiting, [size], {})).toBe(false);
});
