import { describe, expect, test } from "bun:test";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import * as tf from "../../mod.ts";
import { scratch } from "../support/process.ts";
import {
  expectError,
  expectTensor,
  hasShared,
  mapValues,
  readJson,
  SHARED,
  tensorFromJson,
} from "../support/shared.ts";

const STATELESS = [
  "mnist_cnn",
  "transformer",
  "lstm",
  "text_vocab",
  "many_outputs",
  "example_input",
  "tf1_legacy",
  "rust_regression_tf1",
  "cppflow_multi_io",
  "frozen_pb",
  "frozen_pbtxt",
  "rust_addition",
  "cppflow_frozen",
];
const folderOf = (name) => join(SHARED, "fixtures/models", name);

function load(graph, options = {}) {
  using dir = scratch();
  writeFileSync(dir.file("graph.pb"), graph.toBytes());
  return tf.loadGraphModel(dir.file("graph.pb"), options);
}

describe.skipIf(!hasShared)("the fixture models", () => {
  for (const name of STATELESS) {
    test(`${name} gives the same outputs when frozen, and when optimized`, () => {
      const { file, tags, cases } = readJson("fixtures/models", name, "expected.json");
      for (const { signature, inputs, outputs } of cases) {
        const named = signature ? {} : { outputs: Object.keys(outputs) };
        using frozen = signature
          ? tf.optimize.freeze(folderOf(name), { signature, tags })
          : tf.optimize.strip(join(folderOf(name), file), named.outputs);
        using folded = tf.optimize.foldBatchNorms(frozen, { keep: named.outputs });
        using optimized = tf.optimize.grappler(folded, named);
        for (const graph of [frozen, optimized]) {
          expect(
            graph
              .operations()
              .filter(({ type, device }) => device || /^_|Call$|^Var/.test(type))
              .map(({ type }) => type),
          ).toEqual([]);
          using model = load(graph, named);
          tf.tidy(() => {
            const got = model.run(mapValues(inputs, tensorFromJson));
            expect(Object.keys(got).sort()).toEqual(Object.keys(outputs).sort());
            for (const key of Object.keys(outputs)) expectTensor(got[key], outputs[key]);
          });
        }
      }
    }, 60_000);
  }

  test("a signature that assigns is refused, with its name and the variable's", () => {
    expectError(
      () => tf.optimize.freeze(folderOf("counter")),
      "FAILED_PRECONDITION",
      /"serving_default".*"count"/,
    );
  });

  test("a loaded model is frozen with the values that it has now", () => {
    using model = tf.loadSavedModel(folderOf("counter"));
    model.variables[0].assign(42n);
    using graph = tf.optimize.freeze(model, { signature: "read" });
    using frozen = load(graph);
    using outputs = frozen.run();
    expect(Object.values(outputs)[0].item()).toBe(42n);
  });
});
