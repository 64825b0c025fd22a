// The published TensorFlow.js models beside the checkout, and tfjs's answers for them.
import { expect } from "bun:test";
import { join } from "node:path";
import * as tf from "../../mod.ts";
import { expectTensor, fromBase64, mapValues, readJson, SHARED, tensorFromJson } from "../support/shared.ts";

export const GRAPH_MODELS = [
  "basic_pitch",
  "blazeface",
  "face_detection",
  "faceboxes",
  "facemesh",
  "language_detection",
];

export const folderOf = (name) => join(SHARED, "fixtures/tfjs", name);

function inputFromJson(json) {
  if (!json.formula) return tensorFromJson(json);
  const { dtype, shape, formula } = json;
  const round = dtype.startsWith("float") ? Number : Math.floor;
  const values = Array.from({ length: shape.reduce((a, b) => a * b, 1) }, (_, i) =>
    round(formula.low + ((formula.high - formula.low) * ((i * 7919) % 251)) / 250),
  );
  return tf.tensor(values, { dtype, shape });
}

export const casesOf = (name) =>
  readJson("fixtures/tfjs", name, "expected.json").cases.map(({ inputs, outputs }) => ({
    inputs: mapValues(inputs, inputFromJson),
    outputs,
  }));

export function expectOutputs(got, wanted) {
  expect(Object.keys(got).sort()).toEqual(Object.keys(wanted).sort());
  for (const [name, json] of Object.entries(wanted)) {
    const { dtype, shape, tolerance, step = 1 } = json;
    if (tolerance === undefined) {
      expectTensor(got[name], json);
      continue;
    }
    expect([name, got[name].dtype, got[name].shape]).toEqual([name, dtype, shape]);
    const [values, want] = [got[name].data(), new Float32Array(fromBase64(json.b64).buffer)];
    const worst = want.reduce((most, value, i) => Math.max(most, Math.abs(values[i * step] - value)), 0);
    expect(worst).toBeLessThanOrEqual(tolerance);
  }
}
