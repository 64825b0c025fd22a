import { expect, test } from "bun:test";
import * as tf from "../../mod.ts";
import { expectError } from "../support/shared.ts";

test("opNames lists the public ops, sorted, and each has a definition", () => {
  const names = tf.opNames();
  expect(names.length).toBeGreaterThan(1400);
  expect(names).toEqual(names.toSorted());
  expect(names.filter((name) => name.startsWith("_") || tf.opDef(name).name !== name)).toEqual([]);
});

test("opDef is plain data, found by any spelling", () => {
  const def = tf.opDef("top_k_v2");
  expect(tf.opDef("TOPKV2")).toBe(def);
  expect(structuredClone(def)).toEqual(def);
  expect(def.outputs.map((arg) => arg.name)).toEqual(["values", "indices"]);
  expect(def.attrs.find((attr) => attr.name === "sorted")).toMatchObject({ type: "bool", default: true });
});

test("a caller cannot change what later calls rely on", () => {
  const def = tf.opDef("Conv2D");
  const dilations = def.attrs.find((attr) => attr.name === "dilations");
  for (const part of [def, def.inputs, def.inputs[0], def.attrs, dilations, dilations.default])
    expect(Object.isFrozen(part)).toBe(true);
});

test("an unknown op gets a suggestion, or the way to load it", () => {
  expectError(() => tf.opDef("MatMull"), "NOT_FOUND", /Did you mean "MatMul"/);
  expectError(() => tf.opDef("Zzzzzzzzz"), "NOT_FOUND", /loadOpLibrary/);
  expectError(() => tf.opDef(3), "INVALID_ARGUMENT", /must be a string/);
});
