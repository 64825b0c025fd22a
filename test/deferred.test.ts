import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import * as tf from "../mod.ts";
import { FOLDER, generateDeferred } from "../scripts/generate_deferred.ts";
import { Variable } from "../src/variable/variable.ts";

test("the stand-ins are those that the script writes", async () => {
  for (const [name, text] of Object.entries(await generateDeferred())) {
    expect(readFileSync(new URL(name, FOLDER), "utf8")).toBe(text);
  }
});

test("a class that is loaded on first use can be constructed, tested for and extended", () => {
  class Counter extends tf.Variable {
    bump() {
      return this.assignAdd(1).item();
    }
  }
  using counter = new Counter(1);
  expect([counter.bump(), counter instanceof tf.Variable, counter instanceof Variable]).toEqual([
    2,
    true,
    true,
  ]);
  expect([tf.tensor(1) instanceof tf.Variable, tf.Variable.name, tf.grad.name]).toEqual([
    false,
    "Variable",
    "grad",
  ]);
  expect(Object.keys(tf.fs)).toContain("glob");
});
