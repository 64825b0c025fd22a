import { afterAll, expect, test } from "bun:test";
import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import * as tf from "../../mod.ts";
import { scratch } from "../support/process.ts";
import {
  expectTensor,
  hasPython,
  hasShared,
  mapValues,
  readJson,
  runPython,
  SHARED,
  tensorFromJson,
} from "../support/shared.ts";

const root = scratch();
afterAll(() => root[Symbol.dispose]());
const newFolder = () => mkdtempSync(root.file("case-"));

const MODELS = ["mnist_cnn", "lstm", "counter", "text_vocab"];
const fixture = (name) => join(SHARED, "fixtures/models", name);

function saveAgain(from, to) {
  using model = tf.loadSavedModel(from);
  tf.saveModel(to, model);
}

/** A fixture that has been saved to a new folder, then over itself. What it was loaded from is gone. */
function exported(name) {
  const [original, folder] = [join(newFolder(), "original"), join(newFolder(), name)];
  cpSync(fixture(name), original, { recursive: true });
  saveAgain(original, folder);
  rmSync(original, { recursive: true });
  saveAgain(folder, folder);
  return folder;
}

for (const name of MODELS) {
  test.skipIf(!hasShared)(
    `${name} gives the same outputs after it is saved again`,
    () => {
      const folder = exported(name);
      expect(tf.inspectSavedModel(folder).variables).toEqual(tf.inspectSavedModel(fixture(name)).variables);
      using model = tf.loadSavedModel(folder);
      for (const { signature, inputs, outputs } of readJson("fixtures/models", name, "expected.json").cases) {
        using got = model.run(mapValues(inputs, tensorFromJson), { signature });
        for (const [key, json] of Object.entries(outputs)) expectTensor(got[key], json);
      }
    },
    60_000,
  );
}

const PYTHON_CHECK = `
import base64, json, sys, numpy as np, tensorflow as tf
found = []
for original, folder in zip(sys.argv[1::2], sys.argv[2::2]):
    models = [tf.saved_model.load(original), tf.saved_model.load(folder)]
    for case in json.load(open(original + "/expected.json"))["cases"]:
        inputs = {name: tensor(value) for name, value in case["inputs"].items()}
        results = []
        for model in models:
            f = model.signatures[case.get("signature", "serving_default")]
            with tf.GradientTape() as tape:
                outputs = f(**inputs)
                squares = [tf.reduce_sum(y * y) for y in outputs.values() if y.dtype.is_floating]
            gradients = tape.gradient(squares, f.trainable_variables) if squares else []
            results.append({**outputs, "gradient": tf.linalg.global_norm(gradients) if squares else tf.zeros([])})
        for name, want in results[0].items():
            got = results[1][name].numpy()
            if want.dtype.is_floating:
                np.testing.assert_allclose(got, want, rtol=1e-3, atol=1e-5, err_msg=folder + name)
            else:
                np.testing.assert_array_equal(got, want)
    found.append(len(models[1].variables))
print(json.dumps(found))
`;

const READ_TENSOR = `
def tensor(value):
    if "b64" in value:
        flat = np.frombuffer(base64.b64decode(value["b64"]), value["dtype"])
    else:
        flat = tf.constant([base64.b64decode(s) for s in value["strings"]], tf.string)
    return tf.reshape(flat, value["shape"])
`;

test.skipIf(!hasShared || !hasPython)(
  "Python gets the same outputs and gradients from models saved again",
  () => {
    const folders = MODELS.flatMap((name) => [fixture(name), exported(name)]);
    const counts = MODELS.map((name) => tf.inspectSavedModel(fixture(name)).variables.length);
    expect(JSON.parse(runPython(READ_TENSOR + PYTHON_CHECK, folders))).toEqual(counts);
  },
  180_000,
);
