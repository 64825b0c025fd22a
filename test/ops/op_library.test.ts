import { expect, test } from "bun:test";
import { copyFileSync, writeFileSync } from "node:fs";
import * as tf from "../../mod.ts";
import { compileCustomOps, hasCompiler } from "../support/custom_op.ts";
import { scratch } from "../support/process.ts";
import { reportOf } from "../support/report.ts";
import { expectError } from "../support/shared.ts";

test.skipIf(!hasCompiler)("a custom op is callable by name once loaded, even after a failed look-up", () => {
  using dir = scratch();
  compileCustomOps(dir.path);
  const seen = reportOf(
    `
    const before = failure(() => tf.call("TfiTwice", [[1]]));
    const added = tf.loadOpLibrary("Tfi.so").sort();
    report({
      before, added,
      again: tf.loadOpLibrary(new URL(${JSON.stringify(`file://${dir.file("Tfi.so")}`)})),
      byProperty: tf.ops.TfiTwice([[1, 2]]).toArray(),
      byCall: tf.call("tfi_twice", [3])[0].item(),
      named: tf.ops.TfiTwiceNamed(4, { name_: "a", name: "node" }).item(),
      badName: failure(() => tf.ops.TfiTwiceNamed(4, { name_: "c" })),
      noName: failure(() => tf.ops.TfiTwiceNamed(4, { name: "a" })),
    });`,
    { cwd: dir.path },
  );
  expect(seen).toMatchObject({
    added: ["TfiTwice", "TfiTwiceNamed"],
    again: [],
    byProperty: [[2, 4]],
    byCall: 6,
    named: 8,
  });
  expect(seen.before).toMatch(/^NOT_FOUND.*TfiTwice/);
  expect(seen.badName).toMatch(/^INVALID_ARGUMENT.*name.*not "c"/);
  expect(seen.noName).toMatch(/^INVALID_ARGUMENT.*name/);
});

test.skipIf(!hasCompiler)(
  "a second library that defines the same op adds nothing, and others still load",
  () => {
    using dir = scratch();
    copyFileSync(compileCustomOps(dir.path), dir.file("copy.so"));
    compileCustomOps(dir.path, "Other");
    const [clash, value] = reportOf(
      `
    tf.loadOpLibrary("Tfi.so");
    const clash = tf.loadOpLibrary("copy.so");
    tf.loadOpLibrary("Other.so");
    report([clash, tf.ops.OtherTwice(2).item()]);`,
      { cwd: dir.path },
    );
    expect(clash).toEqual([]);
    expect(value).toBe(4);
  },
);

test("what is not an op library is refused by name", () => {
  using dir = scratch();
  writeFileSync(dir.file("text.so"), "not a library");
  expectError(() => tf.loadOpLibrary(dir.file("none.so")), "NOT_FOUND", /none\.so: there is no such file/);
  expectError(() => tf.loadOpLibrary(dir.file("text.so")), "NOT_FOUND", /op library .*text\.so/);
  expectError(() => tf.loadOpLibrary(dir.path), "INVALID_ARGUMENT", /not a file/);
  for (const path of [7, "", new URL("data:,x")]) {
    expectError(() => tf.loadOpLibrary(path), "INVALID_ARGUMENT", /expected a path|not a local path/);
  }
});
