// Valid models as people really export them.
import { describe, expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import * as tf from "../../mod.ts";
import { scratch } from "../support/process.ts";
import { expectError, hasShared, SHARED } from "../support/shared.ts";

const folderOf = (name) => join(SHARED, "fixtures/exports", name);
const expectedOf = (name) => JSON.parse(readFileSync(join(folderOf(name), "expected.json"), "utf8"));
const load = (name) => tf.loadModel(join(folderOf(name), expectedOf(name).path));

function expectValues(tensor, wanted) {
  const flat = wanted.flat(Infinity);
  expect(tensor.size).toBe(flat.length);
  for (const [i, value] of [...tensor.data()].entries()) expect(Number(value)).toBeCloseTo(flat[i], 4);
}

describe.skipIf(!hasShared)("an export", () => {
  const names = `keras3_saved_model_save hub1_variables frozen_table gpu_pinned table_in_function
    two_names_one_input unused_asset_missing shape_full_type saved_gradient`.split(/\s+/);
  for (const name of names) {
    test(`${name} runs in its session, out of it, and saved again`, async () => {
      const { inputs, outputs } = expectedOf(name);
      const check = (results) => {
        for (const [key, wanted] of Object.entries(outputs)) expectValues(results[key], wanted);
      };
      using model = load(name);
      check(model.run(inputs));
      model.variables;
      check(model.run(inputs));
      check(await model.runAsync(inputs));

      using dir = scratch();
      const [signature] = Object.values(model.signatures);
      const serving_default = { fn: (given) => ({ ...model.run(given) }), inputs: signature.inputs };
      tf.saveModel(dir.file("again"), { signatures: { serving_default } });
      using again = tf.loadModel(dir.file("again"));
      check(again.run(inputs));
    });
  }

  test("takes either name of an input that has two, and refuses two values", () => {
    using model = load("two_names_one_input");
    expect(model.run({ label: [2] }).y.toArray()).toEqual([6]);
    expect(model.run({ feature: tf.tensor([3]), label: [3] }).y.toArray()).toEqual([9]);
    expectError(() => model.run({ feature: [1], label: [2] }), "INVALID_ARGUMENT", /are one tensor/);
  });

  test("has functions that take Python's defaults and keywords", () => {
    const { args, result, resultWithTraining } = expectedOf("no_signature");
    using model = load("no_signature");
    const call = model.functions.__call__;
    expectValues(call(...args), result);
    expectValues(call(...args, true), resultWithTraining);
    expectValues(call(...args, { training: true }), resultWithTraining);
    expectError(() => call(...args, { trainig: true }), "INVALID_ARGUMENT", /training: true/);
  });

  test("is differentiated by its saved gradient", () => {
    const { inputs, gradientOfSum } = expectedOf("saved_gradient");
    using model = load("saved_gradient");
    const [w] = model.variables;
    const gradient = () => {
      using tape = new tf.GradientTape();
      return tape.gradient(
        tape.record(() => model.run(inputs).y.sum()),
        w,
      );
    };
    using compiled = tf.compile(gradient);
    expectValues(gradient(), gradientOfSum.w);
    expectValues(compiled(), gradientOfSum.w);
  });

  test("may have a checkpoint whose index is compressed", () => {
    const { checkpoint, tensors } = expectedOf("snappy_index");
    using reader = tf.readCheckpoint(join(folderOf("snappy_index"), checkpoint));
    for (const [name, values] of Object.entries(tensors)) expectValues(reader.get(name), values);
  });
});
