import { describe, expect, test } from "bun:test";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import * as tf from "../../mod.ts";
import { scratch, tfi } from "../support/process.ts";
import { expectError, hasShared } from "../support/shared.ts";
import { expectAnswers, fixture, inputsFor } from "./keras_fixtures.ts";
import { DIGITS, edited, entries, expectDigits, file, ramp } from "./keras_models.ts";

const values = (variables) => variables.map((variable) => variable.read().toArray());
const loss = (labels, predictions) => predictions.sub(labels).square().mean();

function train(model, outputs, options = {}) {
  const images = tf.random.normal([8, 8, 8, 1], { seed: 1 });
  const data = tf.Dataset.fromTensorSlices([images, tf.ones([8, outputs])]).batch(4);
  const optimizer = new tf.optimizers.SGD({ learningRate: 0.1 });
  return tf.fit(model, data, { optimizer, loss, epochs: 2, verbose: false, ...options });
}

describe("a Keras model as layers", () => {
  test("has tf.nn's layers, by name", () => {
    using net = tf.loadKerasModel(DIGITS);
    expectDigits(net.forward(ramp()));
    expectDigits(net.forward({ image: ramp().toArray() }));
    expect([...net.layers.keys()]).toEqual(["conv", "norm", "pool", "dropout", "scores"]);
    expect(net.layer("scores")).toBeInstanceOf(tf.nn.Dense);
    expect(net.inputs).toEqual({ image: { dtype: "float32", shape: [null, 8, 8, 1] } });
    expect(net.summary(undefined, { print: false })).toMatch(/conv +Conv2D +\[\?, 6, 6, 4\] +40\n/);
    expectError(() => net.layer("pol"), "NOT_FOUND", /Did you mean "pool"/);
    expectError(
      () => net.forward(tf.ones([1, 9, 8, 1])),
      "INVALID_ARGUMENT",
      /"image" has shape \[1, 9, 8, 1\]/,
    );
    expectError(() => net.forward({ picture: ramp() }), "INVALID_ARGUMENT", /no input "picture"/);
  });

  test("drops units and moves its statistics only while it trains", async () => {
    using net = tf.loadKerasModel(DIGITS);
    const before = values(net.layer("norm").weights);
    const dropped = net.cut("dropout").forward(tf.random.normal([32, 8, 8, 1]), { training: true });
    expect(dropped.equal(0).any().item()).toBe(true);
    await train(net, 10);
    for (const [at, value] of values(net.layer("norm").weights).entries())
      expect(value).not.toEqual(before[at]);
  });

  test("is cut, frozen and given a new head", async () => {
    using net = tf.loadKerasModel(DIGITS);
    const base = net.cut("pool");
    base.trainable = false;
    using model = new tf.nn.Sequential([base, new tf.nn.Dense(2)]);
    const before = values(base.variables);
    const [first, last] = await train(model, 2);
    expect(last.loss).toBeLessThan(first.loss);
    expect(values(base.variables)).toEqual(before);
    expectDigits(net.layer("scores").forward(base.forward(ramp())));
    const { early, late } = net.cut({ early: "conv", late: "scores" }).forward(ramp());
    expect([early.shape, late.shape]).toEqual([
      [1, 6, 6, 4],
      [1, 10],
    ]);
  });

  test("is restored from a checkpoint, and from its own file", async () => {
    using folder = scratch();
    using net = tf.loadKerasModel(DIGITS);
    await train(net, 10);
    new tf.Checkpoint({ net }, { directory: folder.path }).save();
    using other = tf.loadKerasModel(DIGITS);
    new tf.Checkpoint({ net: other }, { directory: folder.path }).restore();
    expect(other.forward(ramp()).toArray()).toEqual(net.forward(ramp()).toArray());
    expectDigits(net.loadWeights(DIGITS).forward(ramp()));
  });

  test("frees what it made", () => {
    const run = () =>
      tf.tidy(() => {
        using net = tf.loadKerasModel(DIGITS);
        net.forward(ramp(), { training: true });
        using model = tf.loadModel(DIGITS);
        model.run({ image: ramp() });
      });
    run();
    const { tensors } = tf.memory();
    run();
    expect(tf.memory().tensors).toBeLessThanOrEqual(tensors);
  });
});

describe("a Keras model's files", () => {
  test("may be unzipped, zipped again, or in memory", () => {
    using folder = scratch();
    for (const [name, bytes] of Object.entries(entries())) writeFileSync(folder.file(name), bytes);
    for (const source of [folder.path, folder.file("config.json"), readFileSync(DIGITS), edited(() => {})]) {
      using model = tf.loadModel(source);
      expectDigits(model.run({ image: ramp() }).scores);
    }
  });

  test("may be a configuration and weights", () => {
    using folder = scratch();
    const config = folder.file("digits.json");
    writeFileSync(config, entries()["config.json"]);
    expectError(() => tf.loadModel(config), "INVALID_ARGUMENT", /no weights.*\{ weights \}/);
    using net = tf.loadKerasModel(config, { weights: entries()["model.weights.h5"] });
    expectDigits(net.forward(ramp()));
    using repacked = tf.loadKerasModel(config, { weights: file("digits_repacked.h5") });
    expectDigits(repacked.forward(ramp()), 2);
    expectError(() => tf.loadModel(file("digits_repacked.h5")), "INVALID_ARGUMENT", /weights alone/);
  });
});

describe("a Keras model as a Model", () => {
  test("has one state, and gradients", () => {
    using model = tf.loadModel(DIGITS);
    const bias = model.namedVariables().get("scores/bias");
    using tape = new tf.GradientTape();
    const total = tape.record(() => model.run({ image: ramp() }).scores.sum());
    expect(tape.gradient(total, bias).toArray()).toEqual(Array(10).fill(1));
    bias.assignAdd(tf.ones([10]));
    expectDigits(model.run({ image: ramp() }).scores.sub(1));
    using graph = tf.optimize.freeze(model);
    using session = new tf.Session(graph);
    expectDigits(session.run("scores", { image: ramp() }).sub(1));
  });

  test("is analysed and inspected", () => {
    using model = tf.loadModel(DIGITS);
    const inputs = { image: [1, 8, 8, 1] };
    expect(tf.analyzeGraph(model, { inputs }).flops).toBeGreaterThan(2 * 36 * 9 * 4 - 1);
    expect(tf.analyzeGraph(DIGITS, { inputs }).flops).toBe(tf.analyzeGraph(model, { inputs }).flops);
    const { kind, variables, ops } = tf.inspectModel(DIGITS);
    expect([kind, variables[0].name, ops.Conv2D]).toEqual(["keras", "conv/kernel", 1]);
  });

  test("goes through the command", () => {
    using folder = scratch();
    for (const args of [["inspect"], ["profile"], ["optimize", "--out", folder.file("digits.pb")]]) {
      const { status, stderr } = tfi([args[0], DIGITS, ...args.slice(1)]);
      expect([status, status && stderr]).toEqual([0, 0]);
    }
  }, 60_000);

  for (const name of ["text", "tabular", "recurrent", "keras2_h5_nested", "mixed_float16"]) {
    test.skipIf(!hasShared)(`is saved and frozen: ${name}`, () => {
      using folder = scratch();
      const { path, cases, tolerance } = fixture(name);
      using model = tf.loadModel(path);
      const { inputs } = model.signatures.serving_default;
      mkdirSync(folder.file("saved"));
      const serving_default = { fn: model.functions.serving_default, inputs };
      tf.saveModel(folder.file("saved"), { signatures: { serving_default }, variables: model });
      using graph = tf.optimize.freeze(model);
      writeFileSync(folder.file("frozen.pb"), graph.toBytes());
      for (const copy of ["saved", "frozen.pb"]) {
        const outputs = Object.keys(model.signatures.serving_default.outputs);
        using again = tf.loadModel(folder.file(copy), copy === "saved" ? {} : { outputs });
        expectAnswers(again.run(inputsFor(model, cases[0].inputs)), cases[0].outputs, tolerance);
      }
    });
  }
});
