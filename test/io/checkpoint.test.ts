import { describe, expect, test } from "bun:test";
import { cpSync, readdirSync, readFileSync, rmSync, truncateSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import * as tf from "../../mod.ts";
import { installSteps } from "../../src/io/checkpoint/install.ts";
import { readCheckpointState, writeCheckpointState } from "../../src/io/checkpoint/state.ts";
import { settledMemory } from "../support/memory.ts";
import { ROOT, runFile, scratch } from "../support/process.ts";
import {
  expectError,
  expectTensor,
  hasPython,
  hasShared,
  readJson,
  runPython,
  SHARED,
} from "../support/shared.ts";

const DATA = ".data-00000-of-00001";
const valueAt = (path, name = "x") => tf.tidy(() => tf.readCheckpoint(path).get(name).toArray());

describe("readCheckpoint", () => {
  for (const kind of ["object", "sharded", "tf1"]) {
    test.skipIf(!hasShared)(`reads Python's ${kind} checkpoint`, () => {
      const expected = readJson("fixtures/checkpoints", kind, "expected.json");
      using reader = tf.readCheckpoint(join(SHARED, "fixtures/checkpoints", kind));
      using all = reader.getAll();
      const listed = reader
        .list()
        .filter(({ name }) => name in expected || name !== "_CHECKPOINTABLE_OBJECT_GRAPH");
      expect(listed.map(({ name }) => name)).toEqual(Object.keys(expected).sort());
      for (const { name, dtype, shape } of listed) {
        expect([dtype, shape]).toEqual([expected[name].dtype, expected[name].shape]);
        expectTensor(all[name], expected[name]);
      }
    });
  }

  test("takes a prefix, a file, a folder or a SavedModel, whatever their names hold", () => {
    using dir = scratch();
    const prefix = tf.writeCheckpoint(dir.file("run [1] é*", "a[b]?\\c"), { x: 1 });
    for (const path of [prefix, `${prefix}.index`, prefix + DATA, dir.file("run [1] é*")])
      expect(valueAt(path)).toBe(1);
    tf.writeCheckpoint(dir.file("variables/variables"), { x: 2 });
    writeFileSync(dir.file("saved_model.pb"), "");
    expect([valueAt(dir.path), valueAt(dir.file("saved_model.pb"))]).toEqual([2, 2]);
  });

  test("a folder means what its state file says, even once moved, and else the newest", () => {
    using dir = scratch();
    const [nine, ten] = [9, 10].map((x) => tf.writeCheckpoint(dir.file(`é"/ckpt-${x}`), { x }));
    const folder = dir.file('é"');
    for (const prefix of [nine, ten]) utimesSync(`${prefix}.index`, 1, 1);
    expect(valueAt(folder)).toBe(10);
    writeCheckpointState(folder, { latest: nine, all: [ten, nine] });
    expect(readFileSync(join(folder, "checkpoint"), "utf8")).not.toContain(dir.path);
    expect(readCheckpointState(folder)).toEqual({ latest: nine, all: [ten, nine] });
    writeFileSync(join(folder, "checkpoint"), 'model_checkpoint_path: "/moved/away/ckpt-9"');
    expect(valueAt(folder)).toBe(9);
    rmSync(`${nine}.index`);
    expectError(() => valueAt(folder), "NOT_FOUND", /ckpt-9\.index.*ckpt-10/);
  });

  test("suggests a name, gives sizes, and refuses use once replaced or disposed", () => {
    using dir = scratch();
    const name = "dense/kernel/.ATTRIBUTES/VARIABLE_VALUE";
    const reader = tf.readCheckpoint(tf.writeCheckpoint(dir.file("c"), { [name]: [1, 2], step: 1n }));
    expect([reader.has("step"), reader.has("x"), reader.byteSize(name), reader.byteSize()]).toEqual([
      true,
      false,
      8,
      16,
    ]);
    for (const near of ["dense/kernle", "kernel"])
      expectError(() => reader.get(near), "NOT_FOUND", /mean "dense.*VALUE"/);
    tf.writeCheckpoint(dir.file("c"), { step: 2n });
    expectError(() => reader.get("step"), "FAILED_PRECONDITION", /replaced/);
    reader.dispose();
    expectError(() => reader.list(), "FAILED_PRECONDITION", /disposed/);
  });

  test("names a corrupt, cut or missing data file, and still reads what is whole", () => {
    using dir = scratch();
    const prefix = tf.writeCheckpoint(dir.file("c"), { a: 1, x: 2 });
    writeFileSync(prefix + DATA, readFileSync(prefix + DATA).fill(7, 4));
    expectError(() => tf.readCheckpoint(prefix).getAll(), "DATA_LOSS", /c\.data-.*"x", from byte 4/);
    truncateSync(prefix + DATA, 6);
    expectError(() => valueAt(prefix), "DATA_LOSS", /c\.data-.*byte 6/);
    expect(valueAt(prefix, "a")).toBe(1);
    rmSync(prefix + DATA);
    expectError(() => valueAt(prefix), "NOT_FOUND", /c\.data-/);
  });

  test("lists a variant, and refuses to read it", () => {
    using dir = scratch();
    tf.tidy(() => tf.ops.SaveV2(dir.file("c"), ["v", "x"], ["", ""], [tf.ops.OptionalNone(), tf.tensor(1)]));
    expect(tf.readCheckpoint(dir.path).list()[0]).toEqual({ name: "v", dtype: "variant", shape: [] });
    expectError(() => valueAt(dir.path, "v"), "UNIMPLEMENTED", /variant/);
    expect(valueAt(dir.path)).toBe(1);
  });

  test("damaged files give an error or the right values, and never end the process", () => {
    const { status, stdout, stderr } = runFile(join(ROOT, "test/io/checkpoint_damage.ts"));
    expect({ status, stdout, stderr }).toEqual({ status: 0, stdout: "survived\n", stderr: "" });
  });
});

describe("writeCheckpoint", () => {
  test("any names and values come back, and nothing is left behind", () => {
    using dir = scratch();
    const name = fc.string({ unit: "grapheme", minLength: 1 }).filter((text) => !text.includes("\0"));
    const elements = [fc.float(), fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n), fc.boolean(), fc.string()];
    const value = fc.oneof(...elements, ...elements.map((element) => fc.array(element)));
    const before = settledMemory().tensors;
    const roundTrip = fc.property(fc.array(fc.tuple(name, value), { minLength: 1 }), (pairs) => {
      using reader = tf.readCheckpoint(tf.writeCheckpoint(dir.file("c"), new Map(pairs)));
      using all = reader.getAll();
      expect(new Map(Object.entries(all).map(([key, x]) => [key, x.toArray()]))).toEqual(new Map(pairs));
    });
    fc.assert(roundTrip, { seed: 5, numRuns: 40 });
    expect(readdirSync(dir.path).sort()).toEqual([`c${DATA}`, "c.index"]);
    expect(tf.memory().tensors).toBeLessThanOrEqual(before);
  });

  test("bad input leaves the earlier checkpoint", () => {
    using dir = scratch();
    const prefix = tf.writeCheckpoint(dir.file("c"), { x: 1 });
    for (const bad of [{}, [1], null, { "": 1 }, { "a\0": 1 }, { x: [[1], [2, 3]] }, { x: undefined }]) {
      expectError(() => tf.writeCheckpoint(prefix, bad), "INVALID_ARGUMENT");
    }
    expectError(() => tf.writeCheckpoint(`${dir.path}/`, { x: 2 }), "INVALID_ARGUMENT", /folder/);
    expect(valueAt(prefix)).toBe(1);
  });

  /** A prefix for each point at which replacing x = 1 by x = 2 can stop. */
  function interruptedSaves(dir) {
    const prefix = tf.writeCheckpoint(dir.file("live/c"), { x: 1 });
    return installSteps(tf.writeCheckpoint(dir.file("draft"), { a: "moves x", x: 2 }), prefix).map(
      (step, i) => {
        step();
        cpSync(dir.file("live"), dir.file(`stop${i}`), { recursive: true });
        return dir.file(`stop${i}/c`);
      },
    );
  }

  test("stopping after any step leaves the old or the new checkpoint, which the next save tidies", () => {
    using dir = scratch();
    const stops = interruptedSaves(dir);
    expect(stops.map((prefix) => valueAt(prefix))).toEqual([1, 1, 2, 2, 2, 2]);
    for (const prefix of stops) {
      expect(valueAt(tf.writeCheckpoint(prefix, { x: 3 }))).toBe(3);
      expect(readdirSync(join(prefix, "..")).length).toBe(2);
    }
  });

  test.skipIf(!hasPython)(
    "Python reads what is written, even by an interrupted save",
    () => {
      using dir = scratch();
      using x = new tf.Variable([[1, 2]], { dtype: "int64" });
      const latest = tf.writeCheckpoint(dir.file("ckpt-é"), { x });
      writeCheckpointState(dir.path, { latest, all: [latest] });
      const source =
        "import sys, tensorflow as tf\nprint([tf.train.load_variable(p, 'x').tolist() for p in sys.argv[1:]])";
      expect(JSON.parse(runPython(source, [dir.path, ...interruptedSaves(dir)]))).toEqual([
        [[1, 2]],
        1,
        1,
        2,
        2,
        2,
        2,
      ]);
    },
    120_000,
  );
});
