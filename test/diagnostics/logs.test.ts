import { expect, test } from "bun:test";
import { join } from "node:path";
import { runScript } from "../support/process.ts";
import { hasShared, SHARED } from "../support/shared.ts";

test.skipIf(!hasShared)("captures what loading a model logs, and passes other output on", () => {
  const { stdout, stderr } = runScript(`
    tf.configure({ logLevel: "info" });
    const { logs } = tf.captureLogs(() => {
      console.error("inside");
      tf.loadSavedModel(${JSON.stringify(join(SHARED, "fixtures/models/mnist_cnn"))}).dispose();
    });
    console.error("after");
    console.log(JSON.stringify(logs));`);
  const reading = JSON.parse(stdout).find(({ message }) => message.startsWith("Reading SavedModel"));
  expect(reading).toMatchObject({ level: "info", file: expect.stringContaining("reader.cc") });
  expect(stderr).toMatch(/inside\n.*after/s);
  expect(stderr).not.toMatch(/SavedModel/);
});

test("standard error comes back when the callback throws", () => {
  const { stderr } = runScript(`
    try {
      tf.captureLogs(() => { console.error("inside"); throw new Error("failed"); });
    } catch (error) { console.error(error.message); }`);
  expect(stderr).toMatch(/inside\nfailed/);
});
