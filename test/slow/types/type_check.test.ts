import { describe, expect, test } from "bun:test";
import { spawnSync } from "node:child_process";
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { userDeclarations } from "../../../meta/typegen/declarations.ts";
import * as tf from "../../../mod.ts";
import { ROOT, scratch, tfi } from "../../support/process.ts";

const CLEAN = { status: 0, output: "" };

function tool(name, args, cwd) {
  const env = { ...process.env, NO_COLOR: "1" };
  const run = spawnSync(join(ROOT, "node_modules/.bin", name), args, { cwd, env, encoding: "utf8" });
  return { status: run.status, output: run.error?.message ?? run.stdout + run.stderr };
}

function tsc(dir, include) {
  const compilerOptions = { typeRoots: [join(ROOT, "node_modules/@types")] };
  const config = { extends: join(ROOT, "tsconfig.json"), compilerOptions, include };
  writeFileSync(dir.file("tsconfig.json"), JSON.stringify(config));
  return tool("tsc", [], dir.path);
}

describe("right calls pass and wrong calls fail", () => {
  const files = ["calls.ts", "layers.ts", "training.ts"].map((name) => join(ROOT, "test/types", name));

  test("under tsc", () => {
    using dir = scratch();
    expect(tsc(dir, files)).toEqual(CLEAN);
  });

  test("under deno check", () => {
    expect(tool("deno", ["check", "--quiet", ...files], ROOT)).toEqual(CLEAN);
  });
});

describe("a user's own types", () => {
  const arg = (name) => ({ name, typeAttr: "T", isRef: false });
  const zeroOut = {
    name: "ZeroOut",
    inputs: [arg("default"), arg("attrs"), arg("tensor"), arg("t")],
    outputs: [arg("keys"), arg("in")],
    attrs: [{ name: "T", type: "type", allowed: ["int32"] }],
  };

  test("replace the bundled ones, and are themselves free of errors", () => {
    using dir = scratch();
    const sample = tf.opNames().filter((name, i) => i % 25 === 0 && name !== "MatMul");
    const typesModule = join(ROOT, "src/ops/types.ts");
    const source = userDeclarations([zeroOut, ...sample.map(tf.opDef)], { version: "0", typesModule });
    writeFileSync(dir.file("own.ts"), source.replace("// @ts-nocheck", ""));
    writeFileSync(
      dir.file("main.ts"),
      `import * as tf from ${JSON.stringify(join(ROOT, "mod.ts"))};
      export const keys: tf.Tensor<"int32"> = tf.ops.ZeroOut(1, 2, 3, 4).keys;
      export const second: tf.Tensor = tf.call("zero_out", [1, 2, 3, 4]).in;
      // @ts-expect-error: this library lacks it
      tf.ops.MatMul(1, 2);`,
    );
    expect(tsc(dir, ["*.ts"])).toEqual(CLEAN);
  });

  for (const checker of ["tsc", "deno"]) {
    test(`from tfi types reach ${checker} in a project elsewhere`, () => {
      using dir = scratch();
      const specifier = checker === "tsc" ? "tensorflow-ffi" : join(ROOT, "mod.ts");
      if (checker === "tsc") {
        mkdirSync(dir.file("node_modules"));
        symlinkSync(ROOT, dir.file("node_modules/tensorflow-ffi"));
      }
      expect(tfi(["types", "--out", "types/ops.d.ts"], { cwd: dir.path }).status).toBe(0);
      // An op under a name that the bundled types lack shows which of the two is in force.
      const file = dir.file("types/ops.d.ts");
      writeFileSync(file, readFileSync(file, "utf8").replace("  MatMul<", "  Renamed<"));
      writeFileSync(
        dir.file("main.ts"),
        `import * as tf from ${JSON.stringify(specifier)};
        export const product: tf.Tensor<"float32"> = tf.ops.Renamed([[1]], [[2]]);
        // @ts-expect-error: a dtype that is not allowed
        tf.ops.Renamed(tf.tensor("a"), tf.tensor("b"));`,
      );
      if (checker === "tsc") return expect(tsc(dir, ["main.ts", "types"])).toEqual(CLEAN);
      const config = join(ROOT, "deno.json");
      writeFileSync(dir.file("entry.ts"), `/// <reference types="./types/ops.d.ts" />\nimport "./main.ts";`);
      expect(tool("deno", ["check", "--quiet", "--config", config, "entry.ts"], dir.path)).toEqual(CLEAN);
    });
  }

  test("tfi types refuses a stray argument, and a path that it cannot write", () => {
    using dir = scratch();
    expect(tfi(["types", "ops.d.ts"], { cwd: dir.path }).status).toBe(2);
    const { status, stderr } = tfi(["types", "--out", dir.path]);
    expect(status).toBe(1);
    expect(stderr).toContain("Cannot write");
  });
});
