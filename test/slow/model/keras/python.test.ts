// Models that Python saves here, against its own answers. Keras 2's are made where tf_keras is installed.
import { describe, expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { ROOT, scratch } from "../../../support/process.ts";
import { hasPython, runPython } from "../../../support/shared.ts";
import { faultsIn } from "./compare.ts";

const CASES = join(ROOT, "test/slow/model/keras/cases");
const RUN =
  "import runpy, sys; sys.dont_write_bytecode = True; runpy.run_path(sys.argv.pop(1), run_name='__main__')";
const hasKeras2 =
  hasPython && runPython("import importlib.util as u; print(bool(u.find_spec('tf_keras')))").includes("True");

function compare(keras, groups, least) {
  using folder = scratch();
  runPython(RUN, [CASES, keras, folder.path, ...groups]);
  expect(faultsIn(folder.path)).toEqual([]);
  expect(readdirSync(folder.path).length).toBeGreaterThanOrEqual(least);
}

describe.skipIf(!hasPython)("a model that Python saves gives Python's answers", () => {
  const groups = ["layers", "graphs", "operations"];
  test("with each option of each layer, from Keras 3", () => compare("keras", groups, 200), 900_000);
  test.skipIf(!hasKeras2)(
    "with each option of each layer, from Keras 2",
    () => compare("tf_keras", groups, 180),
    900_000,
  );
  test("from each family of keras.applications", () => compare("keras", ["applications"], 14), 900_000);
});
