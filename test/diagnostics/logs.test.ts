import { expect, test } from "bun:test";
import { runScript } from "../support/process.ts";

test("captures what TensorFlow logs, and passes other output on", () => {
  const { stdout, stderr } = runScript(`
    tf.configure({ logLevel: "info" });
    const { logs } = tf.captureLogs(() => {
      console.error("inside");
      tf.ops.PrintV2("Reading the data", { output_stream: "log(info)" });
    });
    console.error("after");
    console.log(JSON.stringify(logs));`);
  const reading = JSON.parse(stdout).find(({ message }) => message.startsWith("Reading the data"));
  expect(reading).toMatchObject({ level: "info", file: expect.stringContaining("logging_ops.cc") });
  expect(stderr).toMatch(/inside\n.*after/s);
  expect(stderr).not.toMatch(/Reading/);
});

test("standard error comes back when the callback throws", () => {
  const { stderr } = runScript(`
    try {
      tf.captureLogs(() => { console.error("inside"); throw new Error("failed"); });
    } catch (error) { console.error(error.message); }`);
  expect(stderr).toMatch(/inside\nfailed/);
});
