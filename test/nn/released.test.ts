import { expect, test } from "bun:test";
import { join } from "node:path";
import * as tf from "../../mod.ts";
import losses from "../fixtures/version1/training/losses.json" with { type: "json" };
import { trainer } from "../fixtures/version1/training/model.ts";
import { ROOT } from "../support/process.ts";
import { expectClose } from "./cases.ts";

test("a seed gives the first release's initial weights and dropout masks", () => {
  tf.setRandomSeed(7);
  try {
    using run = trainer(tf);
    expectClose([run.step(), run.step()], losses.before);
  } finally {
    tf.setRandomSeed(null);
  }
});

test("a checkpoint of the first release resumes to its numbers", () => {
  using run = trainer(tf);
  const { model, optimizer, step } = run;
  const { unused } = new tf.Checkpoint({ model, optimizer }).restore(
    join(ROOT, "test/fixtures/version1/training/ckpt-1"),
  );
  expect(unused).toEqual([]);
  expectClose([step(), step(), step()], losses.after);
});
