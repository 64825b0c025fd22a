import { describe, expect, test } from "bun:test";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import * as tf from "../../mod.ts";
import { compileCustomOps, hasCompiler } from "../support/custom_op.ts";
import { scratch, tfi } from "../support/process.ts";
import { hasShared, SHARED } from "../support/shared.ts";
import { writeTinyModel } from "./tiny_model.ts";

function inspect(...args) {
  const { status, stdout, stderr } = tfi(["inspect", ...args]);
  expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
  return args.includes("--json") ? JSON.parse(stdout) : stdout;
}

const custom = { name: "twice", op: "TfiTwice", input: ["x"] };

describe("tfi inspect", () => {
  test("shows signatures, op counts and missing ops, with names escaped", () => {
    using dir = scratch();
    const text = inspect(writeTinyModel(dir.path, [custom]));
    expect(text).toMatch(/Signature serving_default:\n +input +a +int64 +\[\?\]/);
    expect(text).toMatch(/Placeholder +4/);
    expect(text).toMatch(/Missing ops.*\n +TfiTwice/);
    expect(text).not.toContain("\u001b");
    expect(inspect(dir.file("frozen.pb"))).toMatch(/Likely inputs and outputs:.*output +quotient/s);
  }, 30_000);

  test.skipIf(!hasCompiler)(
    "no longer misses an op that --op-library supplies",
    () => {
      using dir = scratch();
      const flag = ["--op-library", compileCustomOps(dir.path)];
      expect(inspect(writeTinyModel(dir.path, [custom]), "--json", ...flag).missingOps).toEqual([]);
    },
    60_000,
  );

  test.skipIf(!hasShared)(
    "lists a TF2 model's variables and assets, and draws inside its functions",
    () => {
      const model = join(SHARED, "fixtures/models/text_vocab");
      const { variables, assets } = inspect(model, "--json");
      expect([variables.length, assets.length]).toEqual([2, 1]);
      const dot = inspect(model, "--dot");
      expect(dot).toMatch(/^digraph.*MatMul/s);
      expect(dot).not.toContain("PartitionedCall");
    },
    30_000,
  );

  test("describes NumPy files, and names a file that it cannot read", () => {
    using dir = scratch();
    tf.writeNpy(dir.file("x.npy"), [[1n, 2n]]);
    tf.writeNpz(dir.file("both.npz"), { w: [1, 2, 3] });
    writeFileSync(dir.file("empty.pb"), "");
    expect(inspect(dir.file("x.npy"), "--json")).toEqual({ kind: "npy", dtype: "int64", shape: [1, 2] });
    expect(inspect(dir.file("both.npz"))).toMatch(/w +float32 +\[3\]/);
    expect(tfi(["inspect", dir.file("x.npy"), "--dot"]).status).toBe(2);
    for (const file of ["empty.pb", "absent"]) {
      expect(tfi(["inspect", dir.file(file)])).toMatchObject({
        status: 1,
        stderr: expect.stringContaining(file),
      });
    }
  }, 30_000);
});
