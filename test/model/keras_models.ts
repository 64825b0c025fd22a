// A small Keras model of our own, and ways to change or write others.
import { expect } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { strToU8, unzipSync, zipSync } from "fflate";
import * as tf from "../../mod.ts";
import { ROOT } from "../support/process.ts";

export const file = (name) => join(ROOT, "test/fixtures/keras", name);
export const DIGITS = file("digits.keras");
export const entries = () => unzipSync(readFileSync(DIGITS));
export const ramp = () => tf.linspace(-1, 1, 64).reshape([1, 8, 8, 1]);

export function expectDigits(scores, digits = 4) {
  const wanted = JSON.parse(readFileSync(file("digits_of_a_ramp.json"), "utf8"));
  expect(scores.shape).toEqual([1, 10]);
  for (const [i, score] of scores.data().entries()) expect(score).toBeCloseTo(wanted[i], digits);
}

/** The archive, after `change` has had its layers by name, its files and its configuration. */
export function edited(change) {
  const files = entries();
  const model = JSON.parse(new TextDecoder().decode(files["config.json"]));
  change(Object.fromEntries(model.config.layers.map((layer) => [layer.name, layer])), files, model);
  return { "edited.keras": zipSync({ ...files, "config.json": strToU8(JSON.stringify(model)) }) };
}

/** The files of a TensorFlow.js layers model. `weights` are tensors by name. */
export function layersModel(model_config, weights = {}) {
  const specs = Object.entries(weights).map(([name, { shape }]) => ({ name, shape, dtype: "float32" }));
  const json = {
    modelTopology: { keras_version: "2.2.4", model_config },
    weightsManifest: [{ paths: ["weights.bin"], weights: specs }],
  };
  const numbers = Float32Array.from(Object.values(weights).flatMap((weight) => [...weight.data()]));
  return { "model.json": strToU8(JSON.stringify(json)), "weights.bin": new Uint8Array(numbers.buffer) };
}

/** A functional model of Keras 2, whose layers are `[class, name, config, ...calls]` after an input "x". */
export function functional(shape, layers, name = "model") {
  const all = [["InputLayer", "x", { batch_input_shape: shape }], ...layers];
  const saved = all.map(([class_name, name, config, ...calls]) => ({
    ...{ class_name, name, config },
    inbound_nodes: calls.map((call) => call.map((from) => (Array.isArray(from) ? from : [from, 0, 0, {}]))),
  }));
  const last = [saved.at(-1).name, saved.at(-1).inbound_nodes.length - 1, 0];
  return {
    class_name: "Model",
    name,
    config: { name, layers: saved, input_layers: [["x", 0, 0]], output_layers: [last] },
  };
}
