import { describe, expect, test } from "bun:test";
import * as tf from "../../mod.ts";
import { expectError, hasShared } from "../support/shared.ts";
import { expectAnswers, fixture, inputsFor, NAMES } from "./keras_fixtures.ts";
import { casesOf, expectOutputs, folderOf } from "./tfjs_fixtures.ts";

describe.skipIf(!hasShared)("a Keras file gives Keras's answers", () => {
  for (const name of NAMES) {
    test(name, async () => {
      const { path, refused, cases, tolerance, trainableParameters } = fixture(name);
      if (refused) {
        expectError(() => tf.loadModel(path), "INVALID_ARGUMENT", new RegExp(`${refused}.*customLayers`));
        return;
      }
      using model = tf.loadModel(path);
      for (const { inputs, outputs } of cases)
        expectAnswers(model.run(inputsFor(model, inputs)), outputs, tolerance);
      expectAnswers(await model.runAsync(inputsFor(model, cases[0].inputs)), cases[0].outputs, tolerance);
      expect(model.trainableVariables.reduce((sum, { size }) => sum + size, 0)).toBe(trainableParameters);
    });
  }
});

describe.skipIf(!hasShared)("a TensorFlow.js layers model gives tfjs's answers", () => {
  for (const name of ["esrgan_slim", "saved_by_tfjs"]) {
    test(name, () => {
      using model = tf.loadModel(folderOf(name));
      for (const { inputs, outputs } of casesOf(name)) expectOutputs(model.run(inputs), outputs);
    });
  }
});
