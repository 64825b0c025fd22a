// Runs every example of the manual and of the JSDoc, each in a folder of its own, with `tf` in scope.
import { afterAll, describe, expect, test } from "bun:test";
import { existsSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { hasCompiler } from "../support/custom_op.ts";
import { hasNamespace, runIsolated } from "../support/namespace.ts";
import { MOD_URL, runScript, scratch } from "../support/process.ts";
import { layFiles } from "./example_files.ts";
import { findExamples } from "./find_examples.ts";
import { withChecks } from "./stated_values.ts";

const OPENS_A_PORT = /allowUnauthenticatedNetworkAccess|\.serve\(|\.listen\(/;
const NEEDS_A_FRESH_PROCESS = /tf\.(configure|registerGradient|loadOpLibrary)\(|tf\.memory\(\); \/\//;
const ONE_WORKER = { cluster: { worker: ["localhost:2222"] }, task: { type: "worker", index: 0 } };
/** No package can be found by its name from a scratch folder. */
const TFJS_MODULES = {
  "@tensorflow/tfjs": import.meta.resolve("../tfjs/tfjs.ts"),
  "tensorflow-ffi/tfjs": import.meta.resolve("../../src/tfjs/mod.ts"),
};

const root = scratch();
afterAll(() => root[Symbol.dispose]());

/** Writes an example as a module, beside the files that it opens, and gives the folder. */
function prepare(code) {
  const folder = mkdtempSync(root.file("example-"));
  layFiles(code, folder);
  const head = `import * as tf from ${JSON.stringify(MOD_URL)};
    import { checkStated } from ${JSON.stringify(import.meta.resolve("./stated_values.ts"))};`;
  const body = withChecks(code.replace(/^import \* as tf from "tensorflow-ffi";.*$/m, "")).replace(
    /(?<=^import (?:.* from )?)"([\w@/-]+)"/gm,
    (quoted, name) => (name in TFJS_MODULES ? JSON.stringify(TFJS_MODULES[name]) : quoted),
  );
  writeFileSync(join(folder, "example.ts"), `${head}\n${body}`);
  return folder;
}

/** Runs examples in one process. Gives a Map from each to "ok", or to what went wrong. */
function run(examples, launch = runScript, options = {}) {
  const folders = examples.map(({ code }) => prepare(code));
  const { status, stderr } = launch(
    `import { writeFileSync } from "node:fs";
    import process from "node:process";
    import { pathToFileURL } from "node:url";
    for (const folder of ${JSON.stringify(folders)}) {
      process.chdir(folder);
      const outcome = await import(pathToFileURL(folder + "/example.ts").href).then(() => "ok", String);
      writeFileSync(folder + "/outcome", outcome);
    }`,
    options,
  );
  const outcomeIn = (file) =>
    status === 0 && existsSync(file)
      ? readFileSync(file, "utf8")
      : `The process ended with ${status}: ${stderr}`;
  return new Map(examples.map((example, i) => [example, outcomeIn(join(folders[i], "outcome"))]));
}

const examples = findExamples();
const networked = examples.filter(({ code }) => OPENS_A_PORT.test(code));
const local = examples.filter((example) => !networked.includes(example));
const alone = local.filter(({ code }) => NEEDS_A_FRESH_PROCESS.test(code));
const together = local.filter((example) => !alone.includes(example));

describe("the examples", () => {
  test("are found in the README, the docs and the JSDoc", () => {
    const places = new Set(examples.map(({ name }) => name.split(/[/:]/)[0]));
    expect([...places]).toEqual(expect.arrayContaining(["README.md", "docs", "mod.ts", "src"]));
  });

  test("fail if they throw, or state a wrong value", () => {
    const codes = [
      "tf.tensor(2).item(); // 3",
      "console.log([0.26]); // [0.2]",
      "tf.ops.Neg()",
      "1 / 3; // 0.33",
    ];
    expect([...run(codes.map((code) => ({ code }))).values()]).toEqual([
      "Error: The comment says 3, but the value is 2",
      expect.stringContaining("The comment says"),
      expect.stringContaining("Cannot run Neg"),
      "ok",
    ]);
  });

  let outcomes: Map<object, string> | undefined;
  for (const example of together) {
    test(`${example.name} runs`, () => {
      outcomes ??= run(together);
      expect(outcomes.get(example)).toBe("ok");
    });
  }

  for (const example of alone) {
    test.skipIf(example.code.includes("loadOpLibrary") && !hasCompiler)(`${example.name} runs`, () => {
      expect(run([example]).get(example)).toBe("ok");
    });
  }

  for (const example of networked) {
    test.skipIf(!hasNamespace)(`${example.name} runs where there is only loopback`, () => {
      const env = example.code.includes("MultiWorker") ? { TF_CONFIG: JSON.stringify(ONE_WORKER) } : {};
      expect(run([example], runIsolated, { env }).get(example)).toBe("ok");
    });
  }
});
