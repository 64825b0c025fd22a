import { describe, expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import * as tf from "../../mod.ts";
import { settledMemory } from "../support/memory.ts";
import {
  expectError,
  expectTensor,
  hasShared,
  mapValues,
  readJson,
  SHARED,
  tensorFromJson,
} from "../support/shared.ts";
import { fixture } from "./models.ts";

const expected = (name, file = "expected.json") => readJson("fixtures/models", name, file);
const saved = hasShared
  ? readdirSync(join(SHARED, "fixtures/models")).filter((name) => !expected(name).file)
  : [];
const load = (name) => tf.loadSavedModel(fixture(name), { tags: expected(name).tags });

describe.skipIf(!hasShared)("a loaded model", () => {
  const ways = {
    run: (model, inputs, options) => model.run(inputs, options),
    runAsync: (model, inputs, options) => model.runAsync(inputs, options),
    "tf.compile": (model, inputs, options) => tf.compile((given) => model.run(given, options))(inputs),
  };
  for (const name of saved) {
    for (const [way, run] of Object.entries(ways)) {
      test(`${name} keeps its state when its variables are taken, and gives the same by ${way}`, async () => {
        using model = load(name);
        for (const [i, { signature, inputs, outputs }] of expected(name).cases.entries()) {
          const got = await (i === 0 && way === "run" ? ways.run : run)(
            model,
            mapValues(inputs, tensorFromJson),
            { signature },
          );
          for (const [output, want] of Object.entries(outputs)) expectTensor(got[output], want);
          const listed = tf.inspectSavedModel(fixture(name), { tags: expected(name).tags }).variables;
          expect(model.variables.map(({ name, trainable }) => [name, trainable])).toEqual(
            listed.map(({ name, trainable }) => [name, trainable]),
          );
        }
      });
    }
  }

  for (const name of ["mnist_cnn", "transformer"]) {
    for (const [how, wrap] of Object.entries({ eagerly: (f) => f, compiled: tf.compile })) {
      test(`${name} has Python's loss and gradients, ${how}`, () => {
        const want = expected(name, "gradients.json");
        using model = load(name);
        const step = wrap((inputs, labels) => {
          using tape = new tf.GradientTape();
          const loss = tape.record(() => {
            const [logits] = Object.values(model.run(inputs));
            return tf.ops
              .SparseSoftmaxCrossEntropyWithLogits(
                logits.reshape([-1, logits.shape.at(-1)]),
                labels.flatten(),
              )
              .loss.mean();
          });
          return {
            loss,
            gradients: tape.gradient(
              loss,
              Object.fromEntries(model.trainableVariables.map((v) => [v.name, v])),
            ),
          };
        });
        const { loss, gradients } = step(mapValues(want.inputs, tensorFromJson), tensorFromJson(want.labels));
        expect(loss.item()).toBeCloseTo(
          typeof want.loss === "number" ? want.loss : tensorFromJson(want.loss).item(),
          4,
        );
        expect(Object.keys(gradients).sort()).toEqual(Object.keys(want.gradients).sort());
        for (const [variable, gradient] of Object.entries(want.gradients))
          expectTensor(gradients[variable], gradient);
      });
    }
  }

  test("a loop and a branch in it have the gradient that finite differences give", () => {
    using model = load("lstm");
    for (const { inputs } of expected("lstm").cases) {
      const f = () =>
        Object.values(model.run(mapValues(inputs, tensorFromJson)))[0]
          .sin()
          .sum();
      using tape = new tf.GradientTape();
      const gradients = tape.gradient(tape.record(f), model.trainableVariables);
      model.trainableVariables.forEach((variable, i) => {
        const [start, direction] = [variable.read(), gradients[i].sign()];
        const at = (step) => variable.assign(start.add(direction.mul(step))) && f().item();
        const slope = (at(1e-3) - at(-1e-3)) / 2e-3;
        at(0);
        expect(slope / gradients[i].abs().sum().item()).toBeCloseTo(1, 1);
      });
    }
  });

  test("has one state, apart from any other load", async () => {
    using model = load("counter");
    using other = load("counter");
    model.variables[0].assign(40);
    const read = async (from) => Object.values(await from.runAsync({}, { signature: "read" }))[0].item();
    model.run({ by: 2 });
    expect([await read(model), model.variables[0].item(), await read(other)].map(Number)).toEqual([
      42, 42, 10,
    ]);
  });

  test("offers the functions that were saved with it", () => {
    using model = load("mnist_cnn");
    const [{ inputs, outputs }] = expected("mnist_cnn").cases;
    const result = model.functions.serve(tensorFromJson(inputs.image));
    expectTensor(result instanceof tf.Tensor ? result : Object.values(result)[0], Object.values(outputs)[0]);
    expectError(
      () => model.functions.serve([1]),
      "INVALID_ARGUMENT",
      /It takes \(float32 \[\?, 28, 28, 1\]\)/,
    );
  });

  test("a frozen graph is differentiable by its input", () => {
    using model = tf.loadGraphModel(fixture("cppflow_frozen/model.pb"));
    const [[name, { shape }]] = Object.entries(model.signatures.serving_default.inputs);
    const x = tf.ones(shape.map((size) => size ?? 1));
    expect(
      tf
        .grad((input) => Object.values(model.run({ [name]: input })))(x)
        .abs()
        .sum()
        .item(),
    ).toBeGreaterThan(0);
  });

  test("frees its variables and tables when it is disposed", () => {
    const before = settledMemory();
    const model = load("text_vocab");
    const [variable] = model.variables;
    tf.tidy(() => void model.run({ text: ["good"] }));
    model.dispose();
    expect([variable.disposed, tf.memory()]).toEqual([true, before]);
  });
});
