// Models that Python saves here, against its own answers. Keras 2's are made where tf_keras is installed.
import { describe, expect, test } from "bun:test";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import * as tf from "../../../mod.ts";
import { ROOT, scratch } from "../../support/process.ts";
import { difference, hasPython, runPython, tensorFromJson } from "../../support/shared.ts";

const SCRIPT = readFileSync(join(ROOT, "test/slow/model/keras_cases.py"), "utf8");
const hasKeras2 =
  hasPython && runPython("import importlib.util as u; print(bool(u.find_spec('tf_keras')))").includes("True");

function faultsOf(folder, file, { inputs, outputs, trainable, tolerance }) {
  const weights = file.endsWith(".json")
    ? readdirSync(folder).find((name) => /weights\.h5$/.test(name))
    : undefined;
  using net = tf.loadKerasModel(join(folder, file), { weights: weights && join(folder, weights) });
  const given = inputs.map(tensorFromJson);
  using compiled = tf.compile((...xs) => net.forward(xs));
  const count = net.trainableVariables.reduce((sum, { size }) => sum + size, 0);
  const faults = [net.forward(given), compiled(...given)].flatMap((result) => {
    const got = [result].flat(2);
    return outputs
      .map((want, i) => [i, difference(got[i], want, tolerance ?? undefined)])
      .filter(([, fault]) => fault);
  });
  return count === trainable ? faults : [...faults, `${count} trainable, want ${trainable}`];
}

function compare(group, keras, least) {
  using folder = scratch();
  const root = folder.path;
  runPython(SCRIPT, [group, keras, root]);
  const names = readdirSync(root);
  const faults = names.flatMap((name) => {
    const expected = JSON.parse(readFileSync(join(root, name, "expected.json"), "utf8"));
    return expected.files.flatMap((file) => {
      try {
        return tf
          .tidy(() => faultsOf(join(root, name), file, expected))
          .map((fault) => `${name}/${file}: ${fault}`);
      } catch (error) {
        return error.message;
      }
    });
  });
  expect(faults).toEqual([]);
  expect(names.length).toBeGreaterThanOrEqual(least);
}

describe.skipIf(!hasPython)("a model that Python saves gives Python's answers", () => {
  test("with many options, from Keras 3", () => compare("options", "keras", 15), 300_000);
  test.skipIf(!hasKeras2)(
    "with many options, from Keras 2",
    () => compare("options", "tf_keras", 15),
    300_000,
  );
  test("from each family of keras.applications", () => compare("applications", "keras", 14), 900_000);
});
