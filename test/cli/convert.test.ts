import { expect, test } from "bun:test";
import { readFileSync, writeFileSync } from "node:fs";
import * as tf from "../../mod.ts";
import { doubling } from "../model/tfjs_models.ts";
import { scratch, tfi } from "../support/process.ts";

test("tfi convert writes a SavedModel beside a model, and never over it", () => {
  using dir = scratch();
  const files = doubling();
  for (const [name, bytes] of Object.entries(files)) writeFileSync(dir.file(name), bytes);
  const convert = (...args) => tfi(["convert", ...args], { cwd: dir.path });
  expect(convert("model.json", "saved")).toMatchObject({ status: 0, stderr: "" });
  using saved = tf.loadSavedModel(dir.file("saved"));
  expect(saved.run({ x: [1, 2] }).y.toArray()).toEqual([2, 6]);

  expect(convert("model.json", "b.bin").stderr).toMatch(/it is part of the model/);
  expect(readFileSync(dir.file("b.bin")).equals(files["b.bin"])).toBe(true);
  expect(convert("model.json").status).toBe(2);
});
