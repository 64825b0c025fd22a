import { afterAll, describe, expect, test } from "bun:test";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import * as tf from "../../mod.ts";
import { settledMemory } from "../support/memory.ts";
import { scratch } from "../support/process.ts";
import { expectError, hasPython, runPython } from "../support/shared.ts";

const root = scratch();
afterAll(() => root[Symbol.dispose]());
const newFolder = () => mkdtempSync(root.file("case-"));

const { ops } = tf;
const vector = { dtype: "float32", shape: [null] };
const serving = (fn, inputs = { x: vector }) => ({ signatures: { serving_default: { fn, inputs } } });
const valuesOf = (outputs) => Object.fromEntries(Object.entries(outputs).map(([k, v]) => [k, v.toArray()]));
const variableNames = (folder) => tf.inspectSavedModel(folder).variables.map(({ name }) => name);

function saved(options) {
  const folder = join(newFolder(), "model");
  tf.saveModel(folder, options);
  return folder;
}

function run(folder, inputs, options) {
  using model = tf.loadSavedModel(folder);
  using outputs = model.run(inputs, options);
  return valuesOf(outputs);
}

function fileWith(text, name = "words.txt") {
  const path = join(newFolder(), name);
  writeFileSync(path, text);
  return path;
}

function table(make, entries) {
  const shared_name = `table_${Math.random()}`;
  const handle = make({ key_dtype: "string", value_dtype: "int64", shared_name });
  ops.LookupTableImportV2(handle, tf.tensor(Object.keys(entries)), tf.tensor(Object.values(entries)));
  return handle;
}

describe("saveModel", () => {
  test("saves variables and constants, for any batch size", () => {
    using w = new tf.Variable([[1], [2]], { name: "dense/kernel" });
    using b = new tf.Variable(10, { name: "bias", trainable: false });
    using scale = tf.tensor(2);
    const x = { dtype: "float32", shape: [null, 2] };
    const folder = saved(serving(({ x }) => ({ y: x.matMul(w).add(b).mul(scale) }), { x }));
    expect(run(folder, { x: [[1, 1]] })).toEqual({ y: [[26]] });
    expect(
      run(folder, {
        x: [
          [1, 0],
          [0, 1],
        ],
      }),
    ).toEqual({ y: [[22], [24]] });
    expect(tf.inspectSavedModel(folder).variables).toEqual([
      { name: "dense/kernel", dtype: "float32", shape: [2, 1], trainable: true },
      { name: "bias", dtype: "float32", shape: [], trainable: false },
    ]);
    using model = tf.loadSavedModel(folder);
    expect(model.variables.map((v) => [v.name, v.toArray()])).toEqual([
      ["dense/kernel", [[1], [2]]],
      ["bias", 10],
    ]);
  });

  test("a function takes its inputs by name or in order, compiled or not", () => {
    const [inputs, fed] = [
      { b: vector, a: vector },
      { a: [1], b: [5] },
    ];
    for (const fn of [({ a, b }) => b.sub(a), (b, a) => b.sub(a)]) {
      expect(run(saved(serving(fn, inputs)), fed)).toEqual({ output_0: [4] });
      expect(run(saved(serving(tf.compile(fn), inputs)), fed)).toEqual({ output_0: [4] });
    }
    const fn = (data) => [data.add(1), data];
    expect(run(saved(serving(fn, { data: vector })), { data: [1] })).toEqual({
      output_0: [2],
      output_1: [1],
    });
  });

  test("signatures share variables, and may assign to them", () => {
    using count = new tf.Variable(0);
    const add = ({ x }) => {
      count.assignAdd(x.sum());
      return { x };
    };
    const signatures = { add: { fn: add, inputs: { x: vector } }, read: { fn: () => ({ count }) } };
    const folder = saved({ signatures });
    using model = tf.loadSavedModel(folder);
    model.run({ x: [1, 2] }, { signature: "add" });
    expect(valuesOf(model.run({}, { signature: "read" }))).toEqual({ count: 3 });
    expect(run(folder, {}, { signature: "read" })).toEqual({ count: 0 });
    expect(count.item()).toBe(0);
  });

  test("variables with one name stay apart, and `variables` gives paths and unused ones", () => {
    const [a, b, unused] = [1, 2, 3].map((value) => new tf.Variable(value, { name: "w é" }));
    const options = serving(({ x }) => x.mul(a).add(b));
    expect(variableNames(saved(options))).toEqual(["w é", "w é_1"]);
    const net = {
      namedVariables: () =>
        new Map([
          ["layer/b", b],
          ["spare", unused],
        ]),
    };
    const folder = saved({ ...options, variables: { net } });
    expect(variableNames(folder)).toEqual(["net/layer/b", "net/spare", "w é"]);
    expect(run(folder, { x: [5] })).toEqual({ output_0: [7] });
  });

  test("assets are copied, and equal names kept apart", () => {
    const paths = [fileWith("one"), fileWith("two")];
    const [one, two] = paths.map((path) => tf.asset(path));
    const options = serving(() => [ops.ReadFile(one), ops.ReadFile(two)], {});
    const folder = saved({ ...options, assets: [fileWith("", "LICENSE")] });
    for (const path of paths) rmSync(path);
    expect(readdirSync(join(folder, "assets")).sort()).toEqual(["LICENSE", "words.txt", "words_1.txt"]);
    expect(run(folder, {})).toEqual({ output_0: "one", output_1: "two" });
    expectError(() => tf.asset(paths[0]), "NOT_FOUND");
  });

  test("tables made with raw ops are saved by their contents", () => {
    const tables = [table(ops.HashTableV2, { a: 1n }), table(ops.MutableHashTableV2, { a: 2n, b: 3n })];
    const fn = ({ x }) => tables.map((handle) => ops.LookupTableFindV2(handle, x, tf.tensor(-1n)));
    const folder = saved(serving(fn, { x: { dtype: "string", shape: [null] } }));
    expect(run(folder, { x: ["a", "b"] })).toEqual({ output_0: [1n, -1n], output_1: [2n, 3n] });
    using model = tf.loadSavedModel(folder);
    const again = saved(serving((fed) => model.run(fed), model.signatures.serving_default.inputs));
    expect(run(again, { x: ["a", "b"] })).toEqual({ output_0: [1n, -1n], output_1: [2n, 3n] });
  });

  test("frees what it makes", () => {
    using w = new tf.Variable(2);
    const before = settledMemory();
    saved(serving(({ x }) => x.mul(w).add(tf.tensor([1]))));
    expect(tf.memory().tensors).toBe(before.tensors);
  });

  test("says what is wrong with a signature", () => {
    const refuses = (options, pattern) => expectError(() => saved(options), "INVALID_ARGUMENT", pattern);
    refuses({ signatures: {} }, /signatures must be/);
    refuses(
      serving(() => {}),
      /returned undefined/,
    );
    refuses(
      serving(() => ({ y: 1 })),
      /output "y" must be a tensor/,
    );
    refuses(
      serving(async (x) => x),
      /async/,
    );
    refuses(
      serving((x) => x, { x: { dtype: "float" } }),
      /input "x" cannot have the dtype/,
    );
    refuses(
      serving((x) => x.matMul(x)),
      /MatMul/,
    );
    refuses(
      serving(({ x }) => x.matMul(x)),
      /MatMul/,
    );
  });
});

describe("saving over a folder", () => {
  const adding = (n) => serving(({ x }) => x.add(n));

  test("replaces the model, and keeps the user's own files", () => {
    const folder = saved({ ...adding(1), assets: [fileWith("old")] });
    writeFileSync(join(folder, "notes.md"), "mine");
    tf.saveModel(folder, adding(2));
    expect(run(folder, { x: [0] })).toEqual({ output_0: [2] });
    expect(readFileSync(join(folder, "notes.md"), "utf8")).toBe("mine");
    expect(existsSync(join(folder, "assets/words.txt"))).toBe(false);
    expect(readdirSync(dirname(folder))).toEqual(["model"]);
  });

  test("a save that fails leaves the old model, even after one was killed between its renames", () => {
    const folder = saved(adding(1));
    renameSync(folder, join(dirname(folder), ".model.tfi-previous"));
    const path = fileWith("gone");
    const assets = [tf.asset(path)];
    rmSync(path);
    expectError(() => tf.saveModel(folder, { ...adding(2), assets }), "NOT_FOUND", /words\.txt/);
    expect(run(folder, { x: [0] })).toEqual({ output_0: [1] });
    expect(readdirSync(dirname(folder))).toEqual(["model"]);
  });

  test("refuses a file, and a folder that holds something else", () => {
    const file = fileWith("keep");
    expectError(() => tf.saveModel(file, adding(1)), "ALREADY_EXISTS", /is a file/);
    expectError(() => tf.saveModel(dirname(file), adding(1)), "ALREADY_EXISTS", /not a SavedModel/);
    expect(readFileSync(file, "utf8")).toBe("keep");
    const empty = join(newFolder(), "empty");
    mkdirSync(empty);
    tf.saveModel(empty, adding(1));
    expect(run(empty, { x: [0] })).toEqual({ output_0: [1] });
  });
});

const PYTHON_CHECK = `
import json, sys, tensorflow as tf
from tensorflow.python.saved_model import fingerprinting_utils
model = tf.saved_model.load(sys.argv[1])
again = tf.saved_model.load(sys.argv[1])
found = {"variables": [v.name for v in model.variables], "trainable": [v.name for v in model.trainable_variables]}
for name in ["plain", "branch", "loop", "nested", "xla"]:
    with tf.GradientTape() as tape:
        y = model.signatures[name](x=tf.constant([1.0, 2.0]))["output_0"]
    found[name] = [y.numpy().tolist(), float(tape.gradient(y, model.trainable_variables)[0])]
words = model.signatures["words"](**{"the words": tf.constant(["b"]), "By": tf.constant(5.0)})
found["words"] = [words["ids"].numpy().tolist(), words["Text"].numpy().decode()]
found["counts"] = [float(model.variables[1]), float(again.variables[1])]
# Some builds crash as they fingerprint any model.
fingerprinting_utils.write_fingerprint = lambda folder: None
tf.saved_model.save(model, sys.argv[1] + "_again", signatures=model.signatures["loop"])
print(json.dumps(found))
`;

test.skipIf(!hasPython)(
  "Python runs an export, sees its variables and differentiates it",
  () => {
    using w = new tf.Variable(3, { name: "layer/w" });
    using count = new tf.Variable(0, { name: "count", trainable: false });
    const [ids, text] = [table(ops.HashTableV2, { b: 7n }), tf.asset(fileWith("text"))];
    const twice = (x, step) =>
      tf.whileLoop(
        ([i]) => i.less(2),
        ([i, y]) => [i.add(1), step(y)],
        [tf.tensor(0), x],
      )[1];
    const times = (x) => x.mul(w);
    const functions = {
      plain: times,
      branch: (x) =>
        tf.cond(
          x.sum().greater(0),
          () => times(times(x)),
          () => x,
        ),
      loop: (x) => twice(x, times),
      nested: (x) => twice(times(x), (y) => twice(y, (z) => z.add(z))),
      xla: tf.compile(times, { xla: true }),
    };
    const signatures = Object.fromEntries(
      Object.entries(functions).map(([name, fn]) => [name, { fn, inputs: { x: vector } }]),
    );
    signatures.words = {
      fn(words, by) {
        count.assignAdd(by);
        return { ids: ops.LookupTableFindV2(ids, words, tf.tensor(-1n)), Text: ops.ReadFile(text) };
      },
      inputs: { "the words": { dtype: "string", shape: [null] }, By: { dtype: "float32", shape: [] } },
    };
    const folder = saved({ signatures });
    expect(run(folder, { x: [1] }, { signature: "nested" })).toEqual({ output_0: [48] });
    expect(JSON.parse(runPython(PYTHON_CHECK, [folder]))).toEqual({
      variables: ["layer/w:0", "count:0"],
      trainable: ["layer/w:0"],
      plain: [[3, 6], 3],
      branch: [[9, 18], 18],
      loop: [[9, 18], 18],
      nested: [[48, 96], 48],
      xla: [[3, 6], 3],
      words: [[7], "text"],
      counts: [5, 0],
    });
  },
  120_000,
);
