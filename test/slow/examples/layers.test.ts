import { expect, test } from "bun:test";
import { join } from "node:path";
import * as tf from "../../../mod.ts";
import { ROOT, runFile, scratch } from "../../support/process.ts";

const SLOW = 120_000;

function output(name, ...args) {
  const { status, stdout, stderr } = runFile(join(ROOT, "examples", name), args);
  expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
  return stdout;
}

test(
  "text_classifier.ts exports a model that judges raw text",
  () => {
    using dir = scratch();
    expect(output("text_classifier.ts", dir.file("model"))).toMatch(/0\.0\d {2}This soup was not good/);
    using model = tf.loadModel(dir.file("model"));
    using outputs = model.run({
      text: ["The soup was GREAT.", "The soup was not great", "This film is never dull", ""],
    });
    expect(outputs.kindness.toArray().flat().slice(0, 3).map(Math.round)).toEqual([1, 0, 1]);
  },
  SLOW,
);

test(
  "gpt.ts goes on with its rhyme",
  () => {
    expect(output("gpt.ts")).toBe("Hickory dickory dock, the mouse ran up the clock.\n");
  },
  SLOW,
);

test(
  "image_folder.ts tells discs from rings, and stops early",
  () => {
    const text = output("image_folder.ts");
    expect(Number(/Best AUC: (.*)/.exec(text)[1])).toBeGreaterThan(0.95);
    expect(text).toContain("2/50");
    expect(text).not.toContain("50/50");
  },
  SLOW,
);
