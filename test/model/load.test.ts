import { describe, expect, test } from "bun:test";
import { Buffer } from "node:buffer";
import { mkdirSync, readFileSync, rmSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import * as tf from "../../mod.ts";
import { compileCustomOps, hasCompiler } from "../support/custom_op.ts";
import { runScript, scratch } from "../support/process.ts";
import { expectError, hasShared, SHARED } from "../support/shared.ts";
import { copyFixture, fixture, node, placeholder, scaling, writeModel } from "./models.ts";

function factorOf(path, options) {
  using model = tf.loadSavedModel(path, options);
  return model.run({ x: [1] }).y.item();
}

describe("paths", () => {
  test("a folder, its model file, a URL and a trailing slash all load", () => {
    using dir = scratch();
    const folder = writeModel(dir.file("mön modèle 模型"), scaling(3));
    const url = pathToFileURL(folder);
    const paths = [folder, `${folder}/`, join(folder, "saved_model.pbtxt"), url, url.href];
    expect(paths.map((path) => factorOf(path))).toEqual([3, 3, 3, 3, 3]);
  });

  test("of numbered versions, the highest that holds a model loads", () => {
    using dir = scratch();
    for (const version of [2, 9, 10]) writeModel(dir.file(`${version}`), scaling(version));
    mkdirSync(dir.file("11"));
    expect(factorOf(dir.path)).toBe(10);
  });

  test("a wrong path says what is there", () => {
    using dir = scratch();
    writeModel(dir.file("inner"), scaling(1));
    expectError(() => tf.loadSavedModel(dir.file("nothing")), "NOT_FOUND", /nothing: no such file/);
    expectError(() => tf.loadSavedModel(dir.path), "NOT_FOUND", /no saved_model.pb. Did you mean .*inner/);
    for (const path of ["", undefined, "a\0b"])
      expectError(() => tf.loadSavedModel(path), "INVALID_ARGUMENT", /expected a path/);
    expectError(() => tf.loadSavedModel("gs://bucket/model"), "INVALID_ARGUMENT", /not a local file/);
  });

  test.skipIf(!hasShared)(
    "tables load from any working directory and any folder name, with nothing on stderr",
    () => {
      using dir = scratch();
      copyFixture("text_vocab", dir.file("a [1] é*"));
      const source = `const model = tf.loadSavedModel("a [1] é*");
      process.chdir("/");
      console.log(String(model.run({ text: ["good"] }).ids.data()));`;
      const { stdout, stderr } = runScript(source, { cwd: dir.path });
      using model = tf.loadSavedModel(fixture("text_vocab"));
      expect([stdout, stderr]).toEqual([`${model.run({ text: ["good"] }).ids.data()}\n`, ""]);
      expect(tf.inspectSavedModel(dir.file("a [1] é*")).assets).toEqual(["vocab.txt"]); // It outlives the link to it.
    },
  );
});

test("tags are the only set, or serve, or else must be chosen", () => {
  using dir = scratch();
  const tagged = (name, tagSets) => writeModel(dir.file(name), { ...scaling(2), tagSets });
  expect(factorOf(tagged("one", [["eval", "gpu"]]))).toBe(2);
  expect(factorOf(tagged("serve", [["train"], ["serve"]]))).toBe(2);
  const several = tagged("several", [["train"], ["eval", "gpu"]]);
  expectError(() => factorOf(several), "INVALID_ARGUMENT", /\["train"\], \["eval", "gpu"\]/);
  expectError(() => factorOf(several, { tags: ["eval"] }), "NOT_FOUND", /no tag set \["eval"\]/);
  expect([["gpu", "eval"], "train", "eval,gpu"].map((tags) => factorOf(several, { tags }))).toEqual([
    2, 2, 2,
  ]);
});

describe("a model for another runtime is recognised by its content", () => {
  const samples = {
    "HDF5.*export": Buffer.from("\x89HDF\r\n\x1a\n\0\0", "latin1"),
    "TensorFlow Lite.*export": Buffer.from("\x1c\0\0\0TFL3\0\0", "latin1"),
    "TensorFlow.js.*export": '{"format": "graph-model", "modelTopology": {}}',
    ...(hasShared && {
      "Keras archive.*export": readFileSync(join(SHARED, "fixtures/keras/mnist_cnn.keras")),
    }),
  };
  for (const [advice, content] of Object.entries(samples)) {
    test(advice, () => {
      using dir = scratch();
      writeFileSync(dir.file("model.pb"), content);
      for (const load of [tf.loadSavedModel, tf.inspectSavedModel, tf.loadGraphModel])
        expectError(() => load(dir.file("model.pb")), "INVALID_ARGUMENT", new RegExp(advice));
      expectError(() => tf.loadSavedModel(dir.path), "INVALID_ARGUMENT", new RegExp(advice));
    });
  }
});

describe.skipIf(!hasShared)("the error names a file", () => {
  const files = ["saved_model.pb", "variables/variables.index", "variables/variables.data-00000-of-00001"];
  const damages = {
    missing: (file) => rmSync(file),
    empty: (file) => truncateSync(file, 0),
    "cut to two bytes": (file) => truncateSync(file, 2),
    "cut in half": (file) => truncateSync(file, statSync(file).size >> 1),
    scrambled: (file) =>
      writeFileSync(file, readFileSync(file).fill(0x80, 0, 200 < statSync(file).size ? 200 : 20)),
  };
  const refusesWith = (name, file, damage, code) => {
    using dir = scratch();
    damage(join(copyFixture(name, dir.file("model")), file));
    expectError(() => tf.loadSavedModel(dir.file("model")), code, new RegExp(file));
  };

  for (const file of files) {
    for (const [how, damage] of Object.entries(damages)) {
      test(`${file} that is ${how}`, () => {
        for (const name of ["text_vocab", "tf1_legacy"])
          refusesWith(name, file, damage, how === "missing" ? "NOT_FOUND" : "DATA_LOSS");
      });
    }
  }

  test("of assets that is missing", () => {
    refusesWith("text_vocab", "assets/vocab.txt", rmSync, "NOT_FOUND");
    refusesWith("tf1_legacy", "assets/labels.txt", rmSync, "NOT_FOUND");
  });

  test("and a failed load prints nothing", () => {
    using dir = scratch();
    damages.empty(join(copyFixture("counter", dir.file("model")), files[2]));
    const source = 'try { tf.loadSavedModel("model"); } catch (error) { console.log(error.code); }';
    expect(runScript(source, { cwd: dir.path })).toMatchObject({ stdout: "DATA_LOSS\n", stderr: "" });
  });
});

describe("an op that is not loaded", () => {
  // In a function, as TF2 exports it.
  const library = `library { function {
    signature { name: "double" input_arg { name: "x" type: DT_FLOAT } output_arg { name: "y" type: DT_FLOAT } }
    node_def { name: "twice" op: "TfiTwice" input: "x" }
    ret { key: "y" value: "twice:y:0" }
  } }`;
  const call = `attr { key: "f" value { func { name: "double" } } }
    attr { key: "Tin" value { list { type: DT_FLOAT } } } attr { key: "Tout" value { list { type: DT_FLOAT } } }`;
  const custom = {
    ...scaling(1),
    nodes: [placeholder("in"), node("out", "PartitionedCall", ["in"], call), library],
  };

  test("is named, with how to load it", () => {
    using dir = scratch();
    writeModel(dir.path, custom);
    expect(expectError(() => factorOf(dir.path), "NOT_FOUND", /"TfiTwice".*tf\.loadOpLibrary/).op).toBe(
      "TfiTwice",
    );
    expect(tf.inspectSavedModel(dir.path).missingOps).toEqual(["TfiTwice"]);
  });

  test.skipIf(!hasShared)("is found in an exported model too", () => {
    using dir = scratch();
    const file = join(copyFixture("many_outputs", dir.file("model")), "saved_model.pb");
    writeFileSync(file, readFileSync(file, "latin1").replaceAll("StringUpper", "StringOther"), "latin1");
    expectError(() => tf.loadSavedModel(file), "NOT_FOUND", /"StringOther".*tf\.loadOpLibrary/);
  });

  test.skipIf(!hasCompiler)("runs once its library is loaded", () => {
    using dir = scratch();
    writeModel(dir.path, custom);
    const source = `tf.loadOpLibrary(${JSON.stringify(compileCustomOps(dir.path))});
      const [output] = Object.values(tf.loadSavedModel(".").run({ x: [4] }));
      console.log(JSON.stringify(tf.inspectSavedModel(".").missingOps), output.item());`;
    expect(runScript(source, { cwd: dir.path })).toMatchObject({ stdout: "[] 8\n", stderr: "" });
  });
});
