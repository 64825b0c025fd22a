import { describe, expect, test } from "bun:test";
import { Buffer } from "node:buffer";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as tf from "../../../mod.ts";
import { compileCustomOps, hasCompiler } from "../../support/custom_op.ts";
import { ROOT, scratch, tfi } from "../../support/process.ts";

/** The values of each output of `tfi op`. */
function run(...args) {
  const { status, stdout, stderr } = tfi(["op", ...args, "--json"]);
  expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
  return Object.values(JSON.parse(stdout)).map((x) => (Array.isArray(x) ? x.map((y) => y.values) : x.values));
}

describe("tfi op", () => {
  test("runs an op on literals and attrs", () => {
    expect(run("mat_mul", "[[1,2],[3,4]]", "[[5],[6]]", "--attr", "transpose_a=true")).toEqual([
      [[23], [34]],
    ]);
    expect(run("TopKV2", "[3,1,4]", "2")).toEqual([
      [4, 3],
      [2, 0],
    ]);
    expect(run("StringLength", "日本語")).toEqual([9]);
    expect(run("Const", "-a", "dtype=int8", "-a", "value=[1,2]")).toEqual([[1, 2]]);
    expect(tfi(["op", "AddV2", "[1,2]", "40"]).stdout).toMatch(/^z: .*float32.*41, 42/s);
  });

  test("reads an integer that only uint64 holds as uint64", () => {
    expect(run("Identity", "[1,9223372036854775808]")).toEqual([[1, "9223372036854775808"]]);
    expect(run("AddV2", "18446744073709551614", "1")).toEqual(["18446744073709551615"]);
  });

  test.skipIf(!hasCompiler)(
    "finds and runs a custom op only with --op-library",
    () => {
      using dir = scratch();
      const flag = ["--op-library", compileCustomOps(dir.path)];
      expect(tfi(["op", "TfiTwice", "[1,2]"]).status).toBe(1);
      expect(run("TfiTwice", "[1,2]", ...flag)).toEqual([[2, 4]]);
      expect(tfi(["ops", "TfiTwice", ...flag]).stdout).toContain("TfiTwice(x) -> y");
    },
    60_000,
  );

  test("takes negative numbers as inputs, and keeps 64-bit integers exact", () => {
    expect(run("AddV2", "-1", "-.5")).toEqual([-1.5]);
    expect(run("AddV2", "[9007199254740993,1]", "-0")).toEqual([["9007199254740993", 1]]);
  });

  test("takes a list as one argument or as several, and gives lists", () => {
    using dir = scratch();
    tf.writeNpy(dir.file("a.npy"), Int32Array.of(1, 2));
    const a = `@${dir.file("a.npy")}`;
    expect(run("AddN", "[[1,2],[3,4]]")).toEqual([[4, 6]]);
    expect(run("AddN", `[${a}, ${a}]`)).toEqual([[2, 4]]);
    expect(run("ConcatV2", a, "[3]", "-1")).toEqual([[1, 2, 3]]);
    expect(run("Split", "0", a, "--attr", "num_split=2")).toEqual([[[1], [2]]]);
  });

  test("carries an image through files: bytes in, .npy between, bytes out", () => {
    using dir = scratch();
    tfi(["op", "DecodePng", `@${join(ROOT, "examples/sample.png")}`, "--out", dir.file("a.npy")]);
    tfi(["op", "EncodePng", `@${dir.file("a.npy")}`, "--out", dir.file("a.png")]);
    const png = readFileSync(dir.file("a.png"));
    using decoded = tf.ops.DecodePng(tf.tensor([png], { dtype: "string", shape: [] }));
    expect(Buffer.compare(decoded.bytes(), tf.readNpy(dir.file("a.npy")).bytes())).toBe(0);
    const toStdout = tfi(["op", "EncodePng", `@${dir.file("a.npy")}`, "-o", "/dev/stdout"], {
      encoding: "buffer",
    });
    expect(Buffer.compare(toStdout.stdout, png)).toBe(0);
  });

  test("saves several outputs by name, and reads its own JSON back", () => {
    using dir = scratch();
    tfi(["op", "TopKV2", "[3,1,4]", "1", "--out", dir.file("top.npz")]);
    expect(Object.keys(tf.readNpz(dir.file("top.npz")))).toEqual(["values", "indices"]);
    tfi(["op", "RealDiv", "[1,0,0.1]", "[0,0,1]", "--out", dir.file("q.json")]);
    expect(run("Neg", `@${dir.file("q.json")}`)).toEqual([["-Infinity", "NaN", -0.1]]);
  });

  test("a mistake gets a message and a status, no stack trace, and spoils no file", () => {
    using dir = scratch();
    writeFileSync(dir.file("keep.npy"), "precious");
    writeFileSync(dir.file("cut.json"), "[1, 2");
    for (const [args, status, message] of [
      [["MatMull", "1"], 1, 'Did you mean "MatMul"?'],
      [["AddV2", "1"], 2, "AddV2 takes 2 inputs (x, y), but got 1"],
      [["Neg", "[1,"], 2, "not valid JSON"],
      [["Neg", "@cut.json"], 1, "Cannot read cut.json: it is not valid JSON"],
      [["Neg", "@missing.npy"], 1, "Cannot read missing.npy"],
      [["MatMul", "[[1]]", "[[1]]", "-a", "transposeA=true"], 1, '"transpose_a"'],
      [["MatMul", "[[1]]", "[[1]]", "-a", "transpose_a=yes"], 2, "true or false"],
      [["TopKV2", "[1]", "1", "-o", "keep.npy"], 1, "Name a .npz or .json file"],
      [["Fill", "[4097,4096]", "true", "--json"], 1, "Write a .npy or .npz file"],
      [["Neg", "1", "-o", "x.png"], 1, "not one string"],
    ]) {
      const result = tfi(["op", ...args], { cwd: dir.path });
      expect(result).toMatchObject({ status, stdout: "", stderr: expect.stringContaining(message) });
      expect(result.stderr).not.toMatch(/^\s+at /m);
    }
    expect(readFileSync(dir.file("keep.npy"), "utf8")).toBe("precious");
  });
});
