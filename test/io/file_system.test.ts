import { describe, expect, test } from "bun:test";
import { symlinkSync } from "node:fs";
import fc from "fast-check";
import * as tf from "../../mod.ts";
import { scratch } from "../support/process.ts";
import { expectError } from "../support/shared.ts";

const { fs } = tf;
let rooms = 0;

function inMemory() {
  const path = `ram://fs-test-${rooms++}`;
  fs.mkdir(path);
  return {
    path,
    file: (name) => `${path}/${name}`,
    [Symbol.dispose]: () => fs.remove(path, { recursive: true }),
  };
}

for (const [kind, room] of Object.entries({ local: scratch, ram: inMemory })) {
  describe(`tf.fs on ${kind} paths`, () => {
    test("a write replaces the file's bytes, whatever they and its name are", () => {
      using dir = room();
      const names = fc.constantFrom("a", "b c", "日本/[1]*?");
      const roundTrip = fc.property(names, fc.uint8Array(), (name, bytes) => {
        fs.write(dir.file(name), bytes);
        expect([...fs.read(dir.file(name))]).toEqual([...bytes]);
        expect(fs.stat(dir.file(name))).toMatchObject({ size: bytes.length, isDirectory: false });
      });
      fc.assert(roundTrip, { seed: 5 });
    });

    test("names that start alike are kept apart", () => {
      using dir = room();
      for (const name of ["run/a.txt", "run/deep/b.txt", "run2", "runner/c"]) fs.write(dir.file(name), name);
      fs.mkdir(dir.file("empty [1]"));
      expect(["ru", "run2/x", "run", "empty [1]"].map((name) => fs.exists(dir.file(name)))).toEqual([
        false,
        false,
        true,
        true,
      ]);
      expect(fs.list(dir.file("run"))).toEqual(["a.txt", "deep"]);
      expect(fs.glob(dir.file("r*/*.txt"))).toEqual([dir.file("run/a.txt")]);
      expect(fs.glob(dir.file("none*"))).toEqual([]);
      expectError(() => fs.remove(dir.file("run")), "FAILED_PRECONDITION", /recursive/);
      fs.remove(dir.file("run"), { recursive: true });
      expect(fs.list(dir.path)).toEqual(["empty [1]", "run2", "runner"]);
    });

    test("trees are copied and renamed, across file systems too", () => {
      using dir = room();
      using other = inMemory();
      fs.write(dir.file("a/deep/x"), "é");
      fs.copy(dir.file("a"), dir.file("ab"));
      fs.rename(dir.file("ab"), dir.file("c/d"));
      fs.rename(dir.file("c"), other.file("e"));
      expect(fs.list(dir.path)).toEqual(["a"]);
      expect(fs.readText(other.file("e/d/deep/x"))).toBe("é");
    });

    test("nothing is replaced unasked, or copied into itself", () => {
      using dir = room();
      const [a, b] = [dir.file("a"), dir.file("b")];
      fs.write(a, "new");
      fs.write(b, "old");
      for (const transfer of [fs.copy, fs.rename]) {
        expectError(() => transfer(a, b), "ALREADY_EXISTS", /overwrite/);
        expectError(() => transfer(a, a, { overwrite: true }), "INVALID_ARGUMENT");
        expectError(() => transfer(dir.path, dir.file("in")), "INVALID_ARGUMENT", /inside/);
      }
      expect(fs.readText(b)).toBe("old");
      fs.rename(a, b, { overwrite: true });
      expect([fs.exists(a), fs.readText(b)]).toEqual([false, "new"]);
    });

    test("a missing path or the wrong kind of one is named", () => {
      using dir = room();
      for (const call of [fs.read, fs.stat, fs.list, fs.remove])
        expectError(() => call(dir.file("gone")), "NOT_FOUND", /gone/);
      fs.write(dir.file("file"), "");
      expectError(() => fs.read(dir.path), "FAILED_PRECONDITION", /folder/);
      expectError(() => fs.write(dir.path, ""), "FAILED_PRECONDITION", /folder/);
      expectError(() => fs.write(dir.file("file/x"), ""), "FAILED_PRECONDITION", /is a file/);
      expectError(() => fs.write(dir.file("x"), 1), "INVALID_ARGUMENT");
    });
  });
}

test("removing a tree leaves what it links to, and a loop of links is not copied", () => {
  using dir = scratch();
  fs.write(dir.file("kept/x"), "x");
  fs.mkdir(dir.file("tree"));
  symlinkSync(dir.file("kept"), dir.file("tree/link"));
  symlinkSync(dir.file("tree"), dir.file("tree/loop"));
  expectError(() => fs.copy(dir.file("tree"), dir.file("copy")), "INVALID_ARGUMENT", /links to/);
  fs.remove(dir.file("tree"), { recursive: true });
  expect([fs.exists(dir.file("tree")), fs.list(dir.file("kept"))]).toEqual([false, ["x"]]);
});

test("a file that is not a plug-in is refused", () => {
  using dir = scratch();
  expectError(() => fs.loadPlugin(dir.file("a.so")), "NOT_FOUND", /a\.so/);
  fs.write(dir.file("a.so"), "text");
  expect(() => fs.loadPlugin(dir.file("a.so"))).toThrow(/plug-in/);
});
