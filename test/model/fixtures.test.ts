import { describe, expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import * as tf from "../../mod.ts";
import { expectTensor, hasShared, mapValues, readJson, SHARED, tensorFromJson } from "../support/shared.ts";

const MODELS = join(SHARED, "fixtures/models");

function load(name, { kind, file, tags, cases }) {
  if (kind !== "graph_def") return tf.loadSavedModel(join(MODELS, name), { tags });
  return tf.loadGraphModel(join(MODELS, name, file), { outputs: Object.keys(cases[0].outputs) });
}

describe.skipIf(!hasShared)("a model gives Python's answers", () => {
  for (const name of hasShared ? readdirSync(MODELS) : []) {
    for (const method of ["run", "runAsync"]) {
      test(`${name}, by ${method}`, async () => {
        const expected = readJson("fixtures/models", name, "expected.json");
        using model = load(name, expected);
        if (expected.signatures) expect(model.signatures).toEqual(expected.signatures);
        for (const { signature, inputs, outputs } of expected.cases) {
          const tensors = mapValues(inputs, tensorFromJson);
          using got = await model[method](tensors, { signature: signature ?? undefined });
          tf.dispose(tensors);
          expect(Object.keys(got).sort()).toEqual(Object.keys(outputs).sort());
          for (const [output, want] of Object.entries(outputs)) expectTensor(got[output], want);
        }
      });
    }
  }
});
