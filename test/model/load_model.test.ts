import { describe, expect, test } from "bun:test";
import { renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { decode, formatText } from "../../meta/protos/mod.ts";
import * as tf from "../../mod.ts";
import { runScript, scratch } from "../support/process.ts";
import { expectError } from "../support/shared.ts";
import { dense, entry, node, placeholder, scaling, type, writeModel } from "./models.ts";

const writeGraph = (file, nodes) => writeFileSync(file, `${nodes.join("\n")} versions { producer: 1000 }`);

describe("loadModel", () => {
  test("tells formats apart by content, whatever the file is called", () => {
    using dir = scratch();
    renameSync(join(writeModel(dir.path, scaling(3)), "saved_model.pbtxt"), dir.file("a.pb"));
    writeGraph(dir.file("b.csv"), scaling(4).nodes);
    using saved = tf.loadModel(dir.file("a.pb"));
    using frozen = tf.loadModel(dir.file("b.csv"));
    expect([saved.run({ x: [1] }).y.item(), frozen.run({ in: [1] }).out.item()]).toEqual([3, 4]);
    expect(["a.pb", "b.csv"].map((name) => tf.inspectModel(dir.file(name)).kind)).toEqual([
      "saved_model",
      "graph_def",
    ]);
    expect([saved instanceof tf.Model, frozen.constructor === tf.Model]).toEqual([true, true]);
  });

  test("refuses what is not a model, and options that do not apply", () => {
    using dir = scratch();
    writeFileSync(dir.file("x.csv"), "a,b\n1,2\n");
    expectError(() => tf.loadModel(dir.file("x.csv")), "INVALID_ARGUMENT", /it is not a model/);
    writeModel(dir.path, scaling(3));
    expectError(
      () => tf.loadModel(dir.path, { outputs: ["y"] }),
      "INVALID_ARGUMENT",
      /outputs does not apply/,
    );
    expectError(() => tf.loadModel(dir.path, { tag: "serve" }), "INVALID_ARGUMENT", /Did you mean "tags"/);
    expectError(() => new tf.Model(), "INVALID_ARGUMENT", /tf\.loadModel/);
  });

  test("keeps oneDNN from merging a Pad into a fused convolution, frozen or saved", () => {
    using dir = scratch();
    const { ops } = tf;
    const convolve = (x, sizes) =>
      ops.BiasAdd(
        ops.Conv2D(x, tf.ones([1, 1, ...sizes]), { strides: [1, 1, 1, 1], padding: "VALID" }),
        tf.ones([sizes[1]]),
      );
    // biome-ignore format: a pair for each axis.
    const widen = (x) => ops.Pad(x, [[0, 0], [0, 0], [0, 0], [0, 2]]);
    using graph = new tf.Graph();
    graph.build(() => {
      const x = ops.Placeholder({ dtype: "float32", shape: [1, 4, 4, 2], name: "x" });
      ops.Identity(ops.Relu(ops.AddV2(convolve(ops.Square(x), [2, 4]), widen(ops.Abs(x)))), { name: "a" });
      ops.Identity(ops.Relu(ops.AddV2(convolve(widen(x), [4, 2]), x)), { name: "b" });
    });
    writeFileSync(dir.file("graph.pb"), graph.toBytes());
    const entries = (field, names) => names.map((name) => entry(field, name, dense(`${name}:0`, null)));
    const nodes = [formatText("GraphDef", { node: decode("GraphDef", graph.toBytes()).node })];
    writeModel(dir.file("saved"), {
      nodes,
      signature: [...entries("inputs", ["x"]), ...entries("outputs", ["a", "b"])],
    });
    const source = `for (const path of ["graph.pb", "saved"]) {
      const model = tf.loadModel(path);
      for (const _ of [0, 1]) {
        const { a, b } = model.run({ x: tf.ones([1, 4, 4, 2]) });
        console.log(a.sum().item(), b.sum().item());
        model.variables;
      }
    }`;
    const { stdout } = runScript(source, { cwd: dir.path, env: { TF_ENABLE_ONEDNN_OPTS: "1" } });
    expect(stdout).toBe("224 128\n".repeat(4));
  });

  test("guards a graph against inputs that would abort the process", () => {
    using dir = scratch();
    const transpose = node("y", "Transpose", ["x", "perm"], `${type("T")} ${type("Tperm", "DT_INT32")}`);
    writeGraph(dir.file("graph.pbtxt"), [placeholder("x"), placeholder("perm", "DT_INT32"), transpose]);
    const source = `const model = tf.loadModel("graph.pbtxt");
      for (const _ of [0, 1]) {
        try { model.run({ x: [[1, 2]], perm: [-1, 0] }); } catch (error) { console.log(error.code); }
        console.log(model.run({ x: [[1, 2]], perm: [1, 0] }).y.shape.join());
        model.variables;
      }`;
    expect(runScript(source, { cwd: dir.path }).stdout).toBe("INVALID_ARGUMENT\n2,1\n".repeat(2));
  });
});

describe("a model stays in its session", () => {
  function loadWith(dir, build) {
    using graph = new tf.Graph();
    graph.build(() => build(graph));
    writeFileSync(dir.file("graph.pb"), graph.toBytes());
    return tf.loadModel(dir.file("graph.pb"), { outputs: ["put", "size"] });
  }

  test("while a run that changes its state is in flight", async () => {
    using dir = scratch();
    using count = new tf.Variable(0);
    const add = () => {
      count.assignAdd(1);
      return count.read();
    };
    tf.saveModel(dir.file("model"), { signatures: { add: { fn: add }, get: { fn: () => count.read() } } });
    using model = tf.loadModel(dir.file("model"));
    const adding = model.runAsync({}, { signature: "add" });
    expectError(() => model.variables, "FAILED_PRECONDITION", /runAsync of add.*Await it/);
    await adding;
    const getting = model.runAsync({}, { signature: "get" });
    expect([model.variables[0].read().item(), (await getting).output_0.item()]).toEqual([1, 1]);
  });

  test("while its queue holds elements", () => {
    using dir = scratch();
    using model = loadWith(dir, (graph) => {
      const queue = tf.ops.FIFOQueueV2({ component_types: ["float32"] });
      const steps = graph.collect(() => tf.ops.QueueEnqueueV2(queue, [tf.tensor(1)]));
      tf.controlDependencies(steps, () => tf.ops.Identity(tf.tensor(0), { name: "put" }));
      tf.ops.QueueSizeV2(queue, { name: "size" });
    });
    model.run({}, { outputs: ["put"] });
    expectError(() => model.variables, "FAILED_PRECONDITION", /would be lost/);
    expect(model.run({}, { outputs: ["size"] }).size.item()).toBe(1);
  });
});

test("a function that takes no options refuses some, and still suits map", () => {
  using dir = scratch();
  writeGraph(dir.file("graph.pb"), scaling(2).nodes);
  const prefix = tf.writeCheckpoint(dir.file("weights"), { w: 1 });
  const calls = [
    [tf.asset, dir.file("graph.pb")],
    [tf.inspectGraphModel, dir.file("graph.pb")],
    [tf.readCheckpoint, prefix],
    [tf.writeCheckpoint, prefix, { w: 2 }],
  ];
  for (const [fn, ...args] of calls)
    expectError(() => fn(...args, { fast: true }), "INVALID_ARGUMENT", /"fast"/);
  expect([prefix].map(tf.readCheckpoint)[0].get("w").item()).toBe(1);
});

test("saveModel traces a function once, in the form that it is told", () => {
  using dir = scratch();
  const inputs = { b: { dtype: "float32", shape: [] }, a: { dtype: "float32", shape: [] } };
  let traces = 0;
  const positional = (...given) => ++traces && given[0].sub(given[1]);
  const named = (given, _unused) => given.b.sub(given.a);
  const signatures = {
    positional: { fn: positional, inputs, arguments: "positional" },
    named: { fn: named, inputs, arguments: "named" },
  };
  tf.saveModel(dir.file("model"), { signatures });
  using model = tf.loadModel(dir.file("model"));
  const run = (signature) => model.run({ a: 1, b: 5 }, { signature }).output_0.item();
  expect([run("positional"), run("named"), traces]).toEqual([4, 4, 1]);
  const wrong = { signatures: { f: { fn: named, inputs, arguments: "object" } } };
  expectError(() => tf.saveModel(dir.file("other"), wrong), "INVALID_ARGUMENT", /"named", "positional"/);
});
