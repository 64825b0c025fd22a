import { describe, expect, test } from "bun:test";
import { readFileSync, writeFileSync } from "node:fs";
import * as tf from "../../mod.ts";
import { scratch } from "../support/process.ts";
import { expectError, hasShared } from "../support/shared.ts";
import { fixture, node, placeholder, scaling, writeModel } from "./models.ts";

function write(dir, nodes) {
  writeFileSync(dir.file("graph.pbtxt"), nodes.join("\n"));
  return dir.file("graph.pbtxt");
}

describe("a frozen graph", () => {
  const nodes = [...scaling(2).nodes, node("negated", "Neg", ["out"]), placeholder("unused")];

  test("runs from its placeholders to its last nodes, named with or without :0", () => {
    using dir = scratch();
    using model = tf.loadGraphModel(write(dir, nodes));
    const any = { dtype: "float32", shape: null };
    expect(model.signatures).toEqual({ serving_default: { inputs: { in: any }, outputs: { negated: any } } });
    expect(model.run({ in: 3 }).negated.item()).toBe(-6);
    expect(model.run({ "in:0": 3 }, { outputs: ["negated:0"] })["negated:0"].item()).toBe(-6);
  });

  test("takes any tensors as its inputs and outputs, under names of your own", () => {
    using dir = scratch();
    using model = tf.loadGraphModel(write(dir, nodes), { inputs: { x: "out" }, outputs: { y: "negated:0" } });
    expect(model.run({ x: 3 }).y.item()).toBe(-3);
    expect(() => tf.loadGraphModel(write(dir, nodes), { outputs: ["nothing"] })).toThrow(/nothing/);
  });

  test("with an unknown op can be inspected, but not loaded", () => {
    using dir = scratch();
    const file = write(dir, [placeholder("x"), node("y", "NoSuchOp", ["x"])]);
    expectError(() => tf.loadGraphModel(file), "NOT_FOUND", /"NoSuchOp".*loadOpLibrary/);
    const { missingOps, signatures } = tf.inspectGraphModel(file);
    expect([missingOps, Object.keys(signatures.serving_default.inputs)]).toEqual([["NoSuchOp"], ["x"]]);
  });

  test("is not mistaken for a SavedModel, nor the reverse", () => {
    using dir = scratch();
    expectError(() => tf.loadSavedModel(write(dir, nodes)), "INVALID_ARGUMENT", /loadGraphModel/);
    writeModel(dir.path, scaling(1));
    for (const path of [dir.path, dir.file("saved_model.pbtxt")])
      expectError(() => tf.loadGraphModel(path), "INVALID_ARGUMENT", /loadSavedModel/);
  });

  test.skipIf(!hasShared)("reads the same in binary and in text", () => {
    const [binary, text] = ["frozen_pb/model.pb", "frozen_pbtxt/model.pbtxt"].map((file) =>
      tf.inspectGraphModel(fixture(file)),
    );
    expect({ ...text, path: binary.path }).toEqual(binary);
    expect(Object.keys(binary.signatures.serving_default.inputs)).toEqual(["x"]);
    expect(Object.keys(binary.signatures.serving_default.outputs)).toContain("top_k:1");
  });

  test.skipIf(!hasShared)("that is empty or truncated gives an error that names it", () => {
    using dir = scratch();
    for (const file of ["frozen_pb/model.pb", "frozen_pbtxt/model.pbtxt"]) {
      for (const length of [0, 1, 501]) {
        writeFileSync(dir.file("cut.pb"), readFileSync(fixture(file)).subarray(0, length));
        expectError(() => tf.loadGraphModel(dir.file("cut.pb")), "DATA_LOSS", /cut\.pb/);
      }
    }
  });
});
